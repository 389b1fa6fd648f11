/* Uses the kernels of a curve's header as a program would: in each of many threads two parties
 * agree on a point. It prints the last scalars and their shared x, for a test to judge. */
#include <cstdio>
#include <cstring>
#include <vector>

#include "curve.cuh"

constexpr size_t COUNT = 1000, POINT_BYTES = COORDINATES * ec_BYTES;

template <class T> static T *on_device(size_t count) {
    T *values = nullptr;
    cudaMalloc(&values, count * sizeof(T));
    return values;
}

static std::vector<uint8_t> download(const uint8_t *bytes, size_t size) {
    std::vector<uint8_t> copy(size);
    cudaMemcpy(copy.data(), bytes, size, cudaMemcpyDeviceToHost);
    return copy;
}

static void print(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

int main() {
    constexpr size_t scalar_bytes = COUNT * ec_SCALAR_BYTES;
    std::vector<uint8_t> secrets(2 * scalar_bytes);
    for (size_t i = 0; i < secrets.size(); i++)
        secrets[i] = static_cast<uint8_t>(i % ec_SCALAR_BYTES ? i * 2654435761u >> 13 : 0);
    uint8_t *k = on_device<uint8_t>(secrets.size()), *flags = on_device<uint8_t>(COUNT);
    uint8_t *bytes = on_device<uint8_t>(COUNT * POINT_BYTES);
    ec_affine *points = on_device<ec_affine>(COUNT);
    ec_base_table *table = on_device<ec_base_table>(1);
    cudaMemcpy(k, secrets.data(), secrets.size(), cudaMemcpyHostToDevice);
    ec_base_table_init_kernel<<<1, 1>>>(table);

    std::vector<uint8_t> shared[2];
    for (int party = 0; party < 2; party++) {
        ec_base_mul_array<<<3, 64>>>(points, table, k + party * scalar_bytes, COUNT);
        ec_affine_to_bytes_array<<<3, 64>>>(bytes, flags, points, COUNT);
        ec_affine_from_bytes_array<<<3, 64>>>(points, flags, bytes, COUNT);
        if (download(flags, COUNT) != std::vector<uint8_t>(COUNT, 1))
            return 1;
        ec_affine_mul_array<<<3, 64>>>(points, points, k + (1 - party) * scalar_bytes, COUNT);
        ec_affine_to_bytes_array<<<3, 64>>>(bytes, flags, points, COUNT);
        shared[party] = download(bytes, COUNT * POINT_BYTES);
    }
    for (int party = 1; party <= 2; party++)
        print(&secrets[party * scalar_bytes - ec_SCALAR_BYTES], ec_SCALAR_BYTES);
    print(&shared[0][(COUNT - 1) * POINT_BYTES], ec_BYTES);

    /* The field's kernels compute ((x + x) x - x^2) / x, which is x, from COUNT coordinates. */
    ec_fe *x = on_device<ec_fe>(COUNT), *y = on_device<ec_fe>(COUNT), *z = on_device<ec_fe>(COUNT);
    ec_from_bytes_array<<<3, 64>>>(x, bytes, COUNT);
    ec_add_array<<<3, 64>>>(y, x, x, COUNT);
    ec_mul_array<<<3, 64>>>(y, y, x, COUNT);
    ec_sqr_array<<<3, 64>>>(z, x, COUNT);
    ec_sub_array<<<3, 64>>>(y, y, z, COUNT);
    ec_inv_array<<<3, 64>>>(z, x, COUNT);
    ec_mul_array<<<3, 64>>>(y, y, z, COUNT);
    cudaMemset(bytes, 0, COUNT * ec_BYTES);
    ec_to_bytes_array<<<3, 64>>>(bytes, y, COUNT);
    const bool is_same = download(bytes, COUNT * POINT_BYTES) == shared[1];
    return cudaGetLastError() != cudaSuccess || shared[0] != shared[1] || !is_same;
}
