// A Jacobian by Cantor's algorithm on one of NTL's polynomial types. All temporaries are members,
// so nothing is allocated once they have grown.
#ifndef NTL_CANTOR_HPP
#define NTL_CANTOR_HPP

#include <NTL/ZZ.h>
#include <vector>

template <class Polynomial> struct Divisor {
    Polynomial u, v; // u = 1 for zero
};

template <class Polynomial> class Cantor {
  public:
    using Value = Divisor<Polynomial>;

    Cantor(const Polynomial &curve, long scalar_bits)
        : f(curve), genus(deg(curve) / 2), width(best_width(scalar_bits)),
          table(size_t{1} << (width - 2)) {
    }

    // r may be p, here and below.
    void add(Value &r, const Value &p, const Value &q) {
        PlainXGCD(d, e1, e2, p.u, q.u);
        if (!IsOne(d)) {
            add_with_common_factor(r, p, q);
            return;
        }
        sub(t, q.v, p.v);
        mul(s, t, e1);
        compose(r, p, q.u);
    }

    void twice(Value &r, const Value &p) {
        NTL::add(t, p.v, p.v);
        PlainXGCD(d, e1, e2, p.u, t);
        if (!IsOne(d)) {
            add(r, p, p);
            return;
        }
        cofactor(t, p.u, p.v);
        rem(t, t, p.u);
        mul(s, t, e2);
        compose(r, p, p.u);
    }

    // By the width-w NAF, as in fieldgen's code.
    void multiply(Value &r, const Value &p, NTL::ZZ &k) {
        recode(k);
        table[0] = p;
        twice(term, p);
        for (size_t i = 1; i < table.size(); i++)
            add(table[i], table[i - 1], term);
        set(r.u);
        clear(r.v);
        for (size_t i = digits.size(); i-- > 0;) {
            twice(r, r);
            if (digits[i] > 0) {
                add(r, r, table[static_cast<size_t>(digits[i] / 2)]);
            } else if (digits[i] < 0) {
                term = table[static_cast<size_t>(-digits[i] / 2)];
                negate(term.v, term.v);
                add(r, r, term);
            }
        }
    }

  private:
    // The fewest additions: one for each table entry, and one in w + 1 bits.
    static long best_width(long bits) {
        long w = 2;
        while ((1L << (w - 2)) * (w + 1) * (w + 2) < bits)
            w++;
        return w;
    }

    void recode(NTL::ZZ &k) {
        digits.clear();
        for (; !IsZero(k); k >>= 1) {
            long digit = IsOdd(k) ? trunc_long(k, width) : 0;
            digit -= digit >> (width - 1) << width;
            k -= digit;
            digits.push_back(digit);
        }
    }

    // r = (f - v^2) / u.
    void cofactor(Polynomial &r, const Polynomial &a, const Polynomial &b) {
        sqr(excess, b);
        sub(excess, f, excess);
        div(r, excess, a);
    }

    // r = (p.u b, p.v + s p.u), reduced.
    void compose(Value &r, const Value &p, const Polynomial &b) {
        rem(s, s, b);
        mul(v, s, p.u);
        NTL::add(v, v, p.v);
        mul(u, p.u, b);
        reduce(r);
    }

    // Expects d = e1 p.u + e2 q.u.
    void add_with_common_factor(Value &r, const Value &p, const Value &q) {
        Polynomial c1, c2, common = d;
        PlainXGCD(d, c1, c2, common, p.v + q.v);
        u = p.u * q.u / sqr(d);
        v = (c1 * (e1 * p.u * q.v + e2 * q.u * p.v) + c2 * (p.v * q.v + f)) / d % u;
        reduce(r);
    }

    void reduce(Value &r) {
        while (deg(u) > genus) {
            cofactor(t, u, v);
            swap(t, u);
            MakeMonic(u);
            rem(v, v, u);
            negate(v, v);
        }
        r.u = u;
        r.v = v;
    }

    Polynomial f, d, e1, e2, s, t, u, v, excess;
    long genus, width;
    std::vector<Value> table;
    std::vector<long> digits;
    Value term;
};

#endif
