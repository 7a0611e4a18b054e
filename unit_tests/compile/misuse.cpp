// Each case must fail to compile, with the sentence beside it and no other error. After "first:" more may follow. With
// no CASE, the file compiles.

#if CASE == 0 || (CASE > 81 && CASE < 89)
#include <weft/blas/batched.hpp>
#include <weft/lapack/batched.hpp>
#endif
#if CASE == 96
#include <weft/hdf5.hpp>
#endif
#include <weft/eigen.hpp>
#include <weft/weft.hpp>

struct Particle {
  double x, y, z;
  int cell;
};
WEFT_RECORD(Particle, x, y, z, cell);

struct Undescribed {
  int cell;
};

/// A memory space that no execution space reaches.
struct Elsewhere : Kokkos::HostSpace {
  using memory_space = Elsewhere;
};

using Exec = Kokkos::DefaultHostExecutionSpace;
template <class Data>
using View = Kokkos::View<Data, Exec>;
template <class T, class Layout = weft::SoA>
using Records = weft::Records<T, Layout, Exec>;
namespace blas = weft::blas;

#if CASE == 1  // WEFT_RECORD must list the fields in the order of their declaration
struct Swapped {
  int a, b;
};
WEFT_RECORD(Swapped, b, a);
#elif CASE == 33  // first: WEFT_RECORD takes a plain name
WEFT_RECORD(Kokkos::LayoutLeft, dimension);
#elif CASE == 34  // first: WEFT_RECORD takes a plain name
using IntPair = std::pair<int, int>;
WEFT_RECORD(std::type_identity_t<IntPair>, first, second);
#elif CASE == 35  // first: WEFT_RECORD must list every field of the struct
struct Short {
  int a[2], b;
};
WEFT_RECORD(Short, a);
#elif CASE == 96
struct Link {
  double* to;
};
WEFT_RECORD(Link, to);
#endif

struct Operands {
  Exec exec;
  View<double*> x;
  View<double**> a;
  Records<Particle> p;

  void misuse() const {
#if CASE == 2  // describe the struct with WEFT_RECORD, in the struct's own namespace
    const Records<Undescribed> q;
#elif CASE == 3    // the layout of Records must be weft::SoA, weft::AoS or weft::AoSoA<W>
    const Records<Particle, Kokkos::LayoutStride> q("q", 1);
#elif CASE == 4    // the width of an AoSoA must be positive
    const weft::AoSoA<0> layout;
#elif CASE == 5    // a row of Records<const T> cannot be assigned to
    Records<const Particle>{p}[0] = Particle{};
#elif CASE == 6    // field takes a member of the records' own struct
    weft::field<&Undescribed::cell>(p);
#elif CASE == 7    // fields takes consecutive members of one type, in their order
    weft::fields<&Particle::x, &Particle::z>(p);
#elif CASE == 8    // give a field one index for each of its axes
    weft::field<&Particle::x>(Records<Particle, weft::AoSoA<4> >())(0, 1);
#elif CASE == 9    // as_eigen takes a View of rank 2
    weft::as_eigen(x, 0);
#elif CASE == 10   // an output must not have a const value type
    weft::fill(exec, View<const double*>(x), 1);
#elif CASE == 11   // the execution space must be able to reach each operand's memory
    weft::fill(exec, weft::BlockedView<double, 4, Elsewhere>(), 1);
#elif CASE == 12   // fill needs a trivially copyable value type
    weft::fill(exec, View<std::string*>(), "");
#elif CASE == 13   // the distribution and the View must have one value type
    weft::fill_random(exec, x, weft::Uniform<float>{}, {});
#elif CASE == 14   // the distribution must be Uniform of float, double or an integer, or Normal of float or double
    weft::fill_random(exec, View<int*>(), weft::Normal<int>{}, {});
#elif CASE == 15   // cross takes Views of rank 2
    weft::cross(exec, x, x, x);
#elif CASE == 16   // the operands of cross must have one value type
    weft::cross(exec, a, View<float**>(), a);
#elif CASE == 17   // copy takes two Views or two Records
    weft::copy(exec, p, x);
#elif CASE == 18   // the input and the output must have the same rank
    weft::copy(exec, x, a);
#elif CASE == 19   // the input and the output must have one value type
    weft::broadcast(exec, View<float*>(), x);
#elif CASE == 20   // broadcast takes one repeat for each axis of the input
    static_cast<void>(weft::broadcast(exec, a, {2, 2, 2}));
#elif CASE == 21   // a search or a selection takes Views of rank 1, or Records
    static_cast<void>(weft::mismatch(exec, a, a));
#elif CASE == 22   // the result of a search must be a View of rank 0: of weft::index_t, or of bool for a yes or no
    weft::mismatch_async(exec, x, x, View<int>());
#elif CASE == 23   // the indices must be a View of integers, of rank 1
    weft::gather(exec, p, x, p);
#elif CASE == 24   // the source and the destination must be two Views or two Records
    weft::gather(exec, p, View<int*>(), x);
#elif CASE == 25   // the first argument must be an execution space instance, a team's member or weft::seq
    blas::symv(Kokkos::HostSpace(), blas::Uplo::Lower, 1, a, x, 0, x);
#elif CASE == 26   // the BLAS takes float, double, and Kokkos::complex of each
    blas::symmetrize(exec, blas::Uplo::Lower, View<int**>());
#elif CASE == 27   // an operand does not have the value type that it must
    blas::symv(exec, blas::Uplo::Lower, 1, View<float**>(), x, 0, x);
#elif CASE == 28   // a vector or a packed matrix must have rank 1
    blas::tpmv(exec, blas::Uplo::Lower, blas::Op::NoTrans, blas::Diag::Unit, a, x);
#elif CASE == 29   // a full or band matrix must have rank 2
    blas::symm(exec, blas::Side::Left, blas::Uplo::Lower, 1, x, a, 0, a);
#elif CASE == 30   // first: the operands of a BLAS routine must be Views, or in a batch also fields
    blas::symv(exec, blas::Uplo::Lower, 1, a, weft::field<&Particle::x>(Records<Particle, weft::AoSoA<4> >()), 0, x);
#elif CASE == 31   // first: an output must not have a const value type
    blas::trsv(exec, blas::Uplo::Lower, blas::Op::NoTrans, blas::Diag::Unit, a, View<const double*>(x));
#elif CASE == 32   // fields takes members of the records' own struct
    weft::fields<&Particle::x, &Undescribed::cell>(p);
#elif CASE == 36   // only AoS Records wrap an array of their struct; pass a void* for bytes in another layout
    const Records<Particle> q(std::vector<Particle>(128).data(), 128);
#elif CASE == 37   // first: a predicate is called as a const object
    static_cast<void>(weft::find_if(exec, x, [](double, double) { return true; }));
#elif CASE == 38   // first: a predicate is called as a const object
    static_cast<void>(weft::all_of(exec, p, [](weft::Row<Particle>) { return true; }));
#elif CASE == 39   // first: a predicate is called as a const object
    static_cast<void>(weft::count_if(exec, x, [](double&) { return true; }));
#elif CASE == 40   // first: a predicate is called as a const object
    weft::remove_if(exec, p, [](const Particle&) {});
#elif CASE == 41   // first: a predicate is called as a const object
    static_cast<void>(weft::mismatch(exec, x, x, [](double) { return true; }));
#elif CASE == 42   // first: a predicate is called as a const object
    static_cast<void>(weft::any_of(weft::seq, x, 3));
#elif CASE == 43   // first: a search compares by ==
    static_cast<void>(weft::find(exec, x, Undescribed{}));
#elif CASE == 44   // first: a record compares only with another record
    static_cast<void>(weft::find(exec, p, 1));
#elif CASE == 45   // first: for_each calls its function as a const object
    weft::for_each("", exec, p, [](weft::Row<Particle>) {});
#elif CASE == 46   // first: for_each calls its function as a const object
    weft::for_each("", exec, p, [calls = 0](weft::index_t, Particle&&) mutable { ++calls; });
#elif CASE == 47   // first: for_each takes a label
    weft::for_each(exec, p, 0);
#elif CASE == 48   // first: fill takes an execution space instance
    weft::fill(x, 1);
#elif CASE == 49   // first: fill takes an execution space instance
    weft::fill(exec, std::vector<double>(), 1);
#elif CASE == 50   // first: copy takes an execution space instance
    weft::copy(x, x);
#elif CASE == 51   // first: copy takes two Views or two Records
    weft::copy(exec, std::vector<double>(), x);
#elif CASE == 52   // first: fill_random takes an execution space instance
    weft::fill_random(exec, p, weft::Uniform<double>{}, {});
#elif CASE == 53   // first: the distribution must be Uniform
    weft::fill_random(exec, x, 1.0, {});
#elif CASE == 54   // first: broadcast takes an execution space instance
    weft::broadcast(exec, p, p);
#elif CASE == 55   // first: resize takes an execution space instance
    weft::resize(exec, p, 1);
#elif CASE == 56   // first: subrange takes Records
    weft::subrange(x, 0, 1);
#elif CASE == 57   // first: field takes Records
    weft::field<&Particle::x>(x);
#elif CASE == 58   // first: wait_for takes two
    weft::wait_for(exec, 0);
#elif CASE == 59   // first: the indices must be a View of integers
    weft::gather(exec, x, std::vector<int>(), x);
#elif CASE == 60   // first: a search or a selection takes Views
    static_cast<void>(weft::equal(exec, std::vector<double>(), x));
#elif CASE == 61   // first: a search or a selection takes Views
    weft::copy_if(exec, x, x.data(), 0);
#elif CASE == 62   // first: the result of a search must be
    weft::find_async(exec, x, 1, x.data());
#elif CASE == 63   // first: an output must not have a const value type
    weft::copy(exec, p, Records<const Particle>(p));
#elif CASE == 64   // first: an output must not have a const value type
    weft::gather(exec, x, View<int*>(), View<const double*>(x));
#elif CASE == 65   // first: an output must not have a const value type
    weft::copy_if(exec, p, Records<const Particle>(p), 0);
#elif CASE == 66   // first: an output must not have a const value type
    weft::remove_if(exec, View<const double*>(x), 0);
#elif CASE == 67   // first: an output must not have a const value type
    weft::cross(exec, a, a, View<const double**>(a));
#elif CASE == 68   // first: an output must not have a const value type
    weft::fill_random(exec, View<const double*>(x), weft::Uniform<double>{}, {});
#elif CASE == 69   // first: an output must not have a const value type
    weft::broadcast(exec, x, View<const double*>(x));
#elif CASE == 70   // first: an output must not have a const value type
    blas::syrk(exec, blas::Uplo::Lower, blas::Op::Trans, 1, a, 0, View<const double**>(a));
#elif CASE == 71   // first: an output must not have a const value type
    blas::pack(exec, blas::Uplo::Lower, a, View<const double*>(x));
#elif CASE == 72   // first: tpmv takes (exec, uplo, op, diag, AP, x)
    blas::tpmv(exec, 'L', 'N', 'N', x, x);
#elif CASE == 73   // first: herk takes (exec, uplo, op, alpha, A, beta, C)
    blas::herk(exec, blas::Uplo::Lower, blas::Op::NoTrans, Kokkos::complex<double>(), a, 0, a);
#elif CASE == 74   // first: the operands of a BLAS routine must be Views
    blas::trmv(exec, blas::Uplo::Lower, blas::Op::Trans, blas::Diag::Unit, a.data(), x);
#elif CASE == 75   // first: the operands of a BLAS routine must be Views
    blas::spr(exec, blas::Uplo::Lower, 1, std::vector<double>(), x);
#elif CASE == 76   // first: an operand does not have the value type that it must
    blas::symm(exec, blas::Side::Left, blas::Uplo::Lower, 1, View<float**>(), a, 0, a);
#elif CASE == 77   // first: trsm takes (exec, side, uplo, op, diag, alpha, A, B)
    blas::trsm(exec, blas::Uplo::Lower, blas::Op::Trans, blas::Diag::Unit, 1, a, a);
#elif CASE == 78   // first: an output must not have a const value type
    static_cast<void>(weft::lapack::potrf(exec, blas::Uplo::Lower, View<const double**>(a)));
#elif CASE == 79   // first: the result must be a View of rank 0
    weft::lapack::pptrf_async(exec, blas::Uplo::Lower, x, View<int>());
#elif CASE == 80   // first: the right-hand sides of one matrix must have rank 1 or 2
    weft::lapack::potrs(exec, blas::Uplo::Lower, a, View<double***>());
#elif CASE == 81   // first: pb_logdet takes (exec, uplo, k, AB)
    static_cast<void>(weft::lapack::pb_logdet(exec, blas::Uplo::Lower, a));
#elif CASE == 82   // first: the order of the matrix must be what the other operands need
    blas::tpmv(weft::seq, blas::Uplo::Lower, blas::Op::Trans, blas::Diag::Unit, Kokkos::Array<double, 6>{},
               View<double[4]>());
#elif CASE == 83   // first: a packed matrix of order n must have n (n + 1) / 2 elements
    static_cast<void>(weft::lapack::pptrf(weft::seq, blas::Uplo::Lower, Kokkos::Array<double, 7>{}));
#elif CASE == 84   // first: an output must not have a const value type
    const double constant[2] = {};
    blas::gemv(weft::seq, blas::Op::Trans, 1, a, x, 0, constant);
#elif CASE == 85   // first: work is the last argument of a call in a kernel, and of no other
    static_cast<void>(weft::lapack::ptsv(weft::seq, x, x, x));
#elif CASE == 86   // first: a batch of full or band matrices must have rank 3
    weft::lapack::batched::potrf(exec, blas::Uplo::Lower, a, View<weft::index_t*>());
#elif CASE == 87   // first: the results of a batch must have rank 1
    weft::lapack::batched::pptrf(exec, blas::Uplo::Lower, a, View<int*>());
#elif CASE == 88   // first: an operand does not have the value type that it must
    blas::batched::spmv(exec, blas::Uplo::Lower, 1, View<float**>(), a, 0, a);
#elif CASE == 89   // first: the two Vecs must have one length
    static_cast<void>(weft::Vec<double, 2>{} + weft::Vec<double, 3>{});
#elif CASE == 90   // first: keys must be integers, floats or doubles
    weft::argsort(exec, View<Kokkos::complex<double>*>(), View<int*>());
#elif CASE == 91   // first: the keys of bins must be a View of integers
    weft::bin(exec, x, View<int*>(), View<int*>());
#elif CASE == 92   // first: the result must be a View of rank 0, of the sum's type
    weft::sum_async(exec, View<int*>(), View<int>());
#elif CASE == 93   // first: a term of a sum must be a number or a Vec
    static_cast<void>(weft::transform_sum(exec, p, [](weft::index_t, const Particle& row) { return row; }));
#elif CASE == 94   // first: the values and the output must be Views of one rank
    weft::scatter_add(exec, a, View<int*>(), x);
#elif CASE == 95   // first: emit calls its function as a const object, with two indices and a row
    weft::RecordVector<Particle>().emit(exec, View<int*>(), [](weft::index_t, weft::Row<Particle>) {});
#elif CASE == 96   // first: a checkpoint holds numbers, bools and enums
    weft::save(exec, Records<Link>(), "links.h5", "links");
#elif CASE == 97   // the function of emit must take a weft::Row or a reference to the struct, or it stores nothing
    weft::RecordVector<Particle>().emit(exec, View<int*>(), [](weft::index_t, weft::index_t, Particle) {});
#elif CASE == 98   // first: the function of emit must take
    weft::RecordVector<Particle>().emit(exec, View<int*>(), [](weft::index_t, weft::index_t, const Particle&) {});
#elif CASE == 99   // first: the function of emit must take
    weft::RecordVector<Particle>().emit(exec, View<int*>(), [](int, int, weft::Row<const Particle>) {});
#elif CASE == 100  // first: an output of integers cannot hold a sum of reals
    weft::scatter_add(exec, x, View<int*>(), View<int*>());
#elif CASE == 101  // first: an output of integers cannot hold a sum of reals, nor one of reals a complex sum
    weft::segment_sum(exec, View<Kokkos::complex<double>*>(), View<int*>(), x);
#elif CASE == 102  // first: a spline has an order from 0 to 3
    static_cast<void>(weft::Spline<4>{});
#elif CASE == 103  // first: the positions must be a field or a View, n x D, where D is static and is the domain's
    weft::Neighbours<>().build(exec, weft::Domain<double, 3>{}, a, 1.0);
#elif CASE == 104  // first: the positions must have the domain's scalar
    weft::Neighbours<>().build(exec, weft::Domain<float, 1>{}, x, 1.0F);
#elif CASE == 105  // first: the values must be n or n x C, and the grid a View with the mesh's axes
    weft::deposit(exec, weft::Mesh<double, 1>({}, {4}), weft::Spline<1>{}, x, x, a);
#elif CASE == 106  // first: sum_over_neighbours calls its function as a const object, with two indices and a Vec
    weft::sum_over_neighbours(exec, weft::Neighbours<>(), x, x, [](double distance) { return distance; });
#else
    blas::symmetrize(exec, blas::Uplo::Lower, a);
#endif
  }
};
