#pragma once

// Particles on many ranks. Link weft::mpi.

#include <weft/mpi/decomposition.hpp>
#include <weft/mpi/halo.hpp>
#include <weft/mpi/migrate.hpp>
#include <weft/mpi/redistribute.hpp>
#include <weft/mpi/sum.hpp>
