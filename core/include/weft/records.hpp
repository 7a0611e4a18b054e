#pragma once

#include <weft/detail/records/records_class.hpp>
#include <weft/fields.hpp>
#include <weft/record_macro.hpp>
