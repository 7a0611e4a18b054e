#pragma once

namespace weft::blas {

/// Which side of B the structured matrix stands on.
enum class Side { Left, Right };
/// Which triangle is stored.
enum class Uplo { Lower, Upper };
/// A, its transpose, or its conjugate transpose.
enum class Op { NoTrans, Trans, ConjTrans };
/// Unit means that the diagonal is all ones, and is never read.
enum class Diag { NonUnit, Unit };

}  // namespace weft::blas
