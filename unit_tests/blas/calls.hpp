#pragma once

// Each family of routines behind one call, for the sweeps.

#include <weft/blas.hpp>

#include "blas/forms.hpp"
#include "support/paths.hpp"

namespace test {

namespace blas = weft::blas;

/// The slice has doubles alone, which then stand in for each other scalar.
#ifdef WEFT_SLICE
template <class T>
using Built = double;
#else
template <class T>
using Built = T;
#endif

/// Runs `check(trial)` on seeded trials of each scalar. Those with forced paths are small.
template <class Exec, class Check>
void sweep(int trials, const Check& check, Form form = Form::DeviceWide, Paths paths = Paths::Chosen) {
  const auto run = [&]<class T>(T /*scalar*/) {
    if (form > Form::Batched && !is_called_in_kernels<T>) return;
    SCOPED_TRACE(std::string("scalar ") + "sdcz"[scalar_number<T>]);
    for (int number = 0; number < (quick_sweeps ? (trials + 7) / 8 : trials) && !testing::Test::HasFailure();
         ++number) {
      const int seed = 4 * number + scalar_number<T>;
      Trial<Exec, T> trial(seed, form, paths);
      if (paths == Paths::Chosen) {
        check(trial);
      } else {
        const auto forced = random_paths(seed);
        check(trial);
      }
    }
  };
  run(double{});
#ifndef WEFT_SLICE
  run(float{});
  run(ComplexFloat{});
  run(ComplexDouble{});
#endif
}

/// The same in the other forms, whose trials are small, and on paths that larger problems would take.
template <class Exec, class Check>
void sweep_small(const Check& check) {
  constexpr int trials = 4;
  for (const Form form : {Form::Batched, Form::Team, Form::Alone})
    sweep<Exec>(form == Form::Batched ? trials : 2 * trials, check, form);
  for (const Form form : {Form::DeviceWide, Form::Batched}) sweep<Exec>(2 * trials, check, form, Paths::Forced);
}

/// A test that evaluates `check` for each trial `t`, in each form.
#define SWEEP(suite, name, trials, check)     \
  TYPED_TEST(suite, name) {                   \
    const auto body = [](auto& t) { check; }; \
    sweep<TypeParam>(trials, body);           \
    sweep_small<TypeParam>(body);             \
  }

/// The trial's op, or the transposing one that a rank-k update allows.
template <class Exec, class T>
Op rank_k_op(const Trial<Exec, T>& t, bool hermitian) {
  return t.op == Op::NoTrans || !is_complex<T> ? t.op : hermitian ? Op::ConjTrans : Op::Trans;
}

template <class Exec, class T>
void call_triangular(Trial<Exec, T>& t, const Pattern& pattern, bool solve, const Sample<T, Exec>& a,
                     const Sample<T, Exec>& x);

template <class Exec, class T>
void call_symmetric(Trial<Exec, T>& t, const Pattern& pattern, bool hermitian, const Sample<T, Exec>& a,
                    const Sample<T, Exec>& x, const Sample<T, Exec>& y);

/// `hpr` and `her` take the real part of alpha.
template <class Exec, class T>
void call_update(Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two, const Sample<T, Exec>& x,
                 const Sample<T, Exec>& y, const Sample<T, Exec>& a);

template <class Exec, class T>
void call_symm(Trial<Exec, T>& t, const Pattern& pattern, bool hermitian, const Sample<T, Exec>& a,
               const Sample<T, Exec>& b, const Sample<T, Exec>& c);

template <class Exec, class T>
void call_trmm(Trial<Exec, T>& t, const Pattern& pattern, bool solve, const Sample<T, Exec>& a,
               const Sample<T, Exec>& b);

/// The Hermitian routines take the real part of beta, and `herk` that of alpha.
template <class Exec, class T>
void call_rank_k(Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two, const Sample<T, Exec>& a,
                 const Sample<T, Exec>& b, const Sample<T, Exec>& c);

/// `gbmv`, or for full storage `gemv`.
template <class Exec, class T>
void call_general(Trial<Exec, T>& t, const Pattern& pattern, const Sample<T, Exec>& a, const Sample<T, Exec>& x,
                  const Sample<T, Exec>& y);

/// `gemmt`, or on all of C `gemm`.
template <class Exec, class T>
void call_gemm(Trial<Exec, T>& t, bool is_whole, Op op_a, Op op_b, const Sample<T, Exec>& a, const Sample<T, Exec>& b,
               const Sample<T, Exec>& c);

/// From full storage to that of the pattern, and back.
template <class Exec, class T>
void call_pack(Trial<Exec, T>& t, const Pattern& pattern, const Sample<T, Exec>& from, const Sample<T, Exec>& stored,
               const Sample<T, Exec>& back);

template <class Exec, class T>
void call_symmetrize(Trial<Exec, T>& t, const Sample<T, Exec>& a);

}  // namespace test
