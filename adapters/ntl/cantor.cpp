// Jacobians, on zz_pX where the prime fits a word and on ZZ_pX elsewhere.
#include <NTL/ZZ_pX.h>
#include <NTL/lzz_pX.h>
#include <new>

#include "cantor.hpp"
#include "library.hpp"

namespace {

const bench_field *field;
const bench_curve *curve;

void read_integer(NTL::ZZ &r, const uint8_t *bytes, size_t size) {
    uint8_t reversed[MAX_BYTES];
    reverse_bytes(reversed, bytes, size);
    ZZFromBytes(r, reversed, static_cast<long>(size));
}

// What the C functions call, whichever type was chosen.
class Group {
  public:
    virtual ~Group() = default;
    virtual void construct(void *r) = 0;
    virtual void decode(void *r, const uint8_t *bytes) = 0;
    virtual void encode(uint8_t *bytes, const void *p) = 0;
    virtual void add(void *r, const void *p, const void *q) = 0;
    virtual void twice(void *r, const void *p) = 0;
    virtual void multiply(void *r, const void *p, const uint8_t *k) = 0;
};

template <class Polynomial> class Jacobian final : public Group {
  public:
    explicit Jacobian(bench_setup *setup)
        : law(read(curve->f.bytes, 2 * curve->genus + 2), static_cast<long>(curve->scalar_bits)) {
        setup->point_size = sizeof(Value);
    }

    void construct(void *r) override {
        new (r) Value;
    }

    void decode(void *r, const uint8_t *bytes) override {
        out(r).u = read(bytes + 1, curve->genus);
        SetCoeff(out(r).u, bytes[0]);
        out(r).v = read(bytes + 1 + curve->genus * field->bytes, curve->genus);
    }

    void encode(uint8_t *bytes, const void *p) override {
        const long weight = deg(in(p).u);
        REQUIRE(weight <= static_cast<long>(curve->genus) && deg(in(p).v) < weight);
        REQUIRE(IsOne(LeadCoeff(in(p).u)));
        bytes[0] = static_cast<uint8_t>(weight);
        write(bytes + 1, trunc(in(p).u, weight));
        write(bytes + 1 + curve->genus * field->bytes, in(p).v);
    }

    void add(void *r, const void *p, const void *q) override {
        law.add(out(r), in(p), in(q));
    }
    void twice(void *r, const void *p) override {
        law.twice(out(r), in(p));
    }

    void multiply(void *r, const void *p, const uint8_t *k) override {
        read_integer(scalar, k, curve->scalar_bytes);
        law.multiply(out(r), in(p), scalar);
    }

  private:
    using Value = Divisor<Polynomial>;

    static Value &out(void *r) {
        return *static_cast<Value *>(r);
    }
    static const Value &in(const void *p) {
        return *static_cast<const Value *>(p);
    }

    static Polynomial read(const uint8_t *bytes, size_t count) {
        Polynomial result;
        NTL::ZZ number;
        for (size_t i = count; i-- > 0; bytes += field->bytes) {
            read_integer(number, bytes, field->bytes);
            SetCoeff(result, static_cast<long>(i),
                     NTL::conv<typename Polynomial::coeff_type>(number));
        }
        return result;
    }

    static void write(uint8_t *bytes, const Polynomial &a) {
        uint8_t reversed[MAX_BYTES];
        for (size_t i = curve->genus; i-- > 0; bytes += field->bytes) {
            const auto number = NTL::conv<NTL::ZZ>(coeff(a, static_cast<long>(i)));
            BytesFromZZ(reversed, number, static_cast<long>(field->bytes));
            reverse_bytes(bytes, reversed, field->bytes);
        }
    }

    Cantor<Polynomial> law;
    NTL::ZZ scalar;
};

Group *group;

} // namespace

const char *bench_init(bench_setup *setup) {
    field = setup->field;
    curve = setup->curve;
    if (!curve || curve->form != BENCH_HYPERELLIPTIC)
        return "is for hyperelliptic curves";
    start_library();
    NTL::ZZ p;
    read_integer(p, field->modulus.bytes, field->modulus.size);
    if (field->bits <= NTL_SP_NBITS) {
        NTL::zz_p::init(NTL::conv<long>(p));
        group = new Jacobian<NTL::zz_pX>(setup);
    } else {
        NTL::ZZ_p::init(p);
        group = new Jacobian<NTL::ZZ_pX>(setup);
    }
    return nullptr;
}

void bench_point_construct(void *point) {
    group->construct(point);
}

void bench_point_decode(void *r, const uint8_t *bytes) {
    group->decode(r, bytes);
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    group->encode(bytes, p);
}

void bench_padd(void *r, const void *p, const void *q) {
    group->add(r, p, q);
}

void bench_pdbl(void *r, const void *p) {
    group->twice(r, p);
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    group->multiply(r, p, k);
}
