#pragma once

#include <cstddef>
#include <weft/detail/records/schema.hpp>

/// Makes `Type` usable in weft::Records. Write it in the struct's namespace, with every field in declared order.
/// `Type` is a plain name: give a nested struct or a template's instance an alias first.
#define WEFT_RECORD(Type, ...)                                                                                     \
  static_assert(::weft::detail::is_plain_name(#Type),                                                              \
                "weft: WEFT_RECORD takes a plain name, in the struct's own namespace; give a nested struct or a "  \
                "template's instance an alias first");                                                             \
  struct weft_schema_of_##Type {                                                                                   \
    using weft_described_type = Type;                                                                              \
    template <class WeftDescribedType>                                                                             \
    static constexpr bool weft_has_more = requires {                                                               \
      requires ::weft::detail::BracesCountFields<WeftDescribedType>;                                               \
      WeftDescribedType{WEFT_EACH(WEFT_EMPTY_FIELD, Type, __VA_ARGS__){}};                                         \
    };                                                                                                             \
    static_assert(!weft_has_more<Type>, "weft: WEFT_RECORD must list every field of the struct");                  \
    using weft_fields =                                                                                            \
        ::weft::detail::FieldListAfter<void WEFT_EACH(WEFT_DESCRIBE_FIELD, weft_described_type, __VA_ARGS__)>;     \
    [[maybe_unused]] static constexpr const char* weft_names[] = {WEFT_EACH(WEFT_NAME_FIELD, Type, __VA_ARGS__)};  \
    template <class WeftDescribedType>                                                                             \
    struct weft_references {                                                                                       \
      WEFT_EACH(WEFT_DECLARE_FIELD, weft_described_type, __VA_ARGS__)                                              \
    };                                                                                                             \
    template <class WeftDescribedType, class WeftOther>                                                            \
    KOKKOS_FORCEINLINE_FUNCTION static weft_references<WeftDescribedType> weft_rebind(const WeftOther& weft_row) { \
      return {WEFT_EACH(WEFT_PASS_FIELD, Type, __VA_ARGS__)};                                                      \
    }                                                                                                              \
    template <class WeftVisit, class WeftA, class WeftB>                                                           \
    KOKKOS_FORCEINLINE_FUNCTION static void weft_zip(const WeftVisit& weft_visit, WeftA& weft_a, WeftB& weft_b) {  \
      WEFT_EACH(WEFT_ZIP_FIELD, weft_described_type, __VA_ARGS__)                                                  \
    }                                                                                                              \
    struct weft_check {                                                                                            \
      [[maybe_unused]] static void list_every_field_in_WEFT_RECORD(const Type& weft_record) {                      \
        [[maybe_unused]] const auto& [WEFT_WITHOUT_FIRST(WEFT_EACH(WEFT_BIND_FIELD, Type, __VA_ARGS__))] =         \
            weft_record;                                                                                           \
      }                                                                                                            \
    };                                                                                                             \
  };                                                                                                               \
  [[maybe_unused]] inline weft_schema_of_##Type weft_schema(::weft::detail::RecordTag<Type>) { return {}; }        \
  static_assert(weft_schema_of_##Type::weft_fields::in_declared_order(),                                           \
                "weft: WEFT_RECORD must list the fields in the order of their declaration")

/// \cond
#define WEFT_EMPTY_FIELD(Type, name) {},
#define WEFT_DESCRIBE_FIELD(Type, name) \
  , ::weft::detail::Field<decltype(Type::name), ::weft::detail::MemberTag<&Type::name>, offsetof(Type, name)>
#define WEFT_DECLARE_FIELD(Type, name) \
  ::weft::detail::Reference<::weft::detail::const_like<WeftDescribedType, decltype(Type::name)>> name;
#define WEFT_NAME_FIELD(Type, name) #name,
#define WEFT_PASS_FIELD(Type, name) weft_row.name,
#define WEFT_BIND_FIELD(Type, name) , weft_field_##name
#define WEFT_ZIP_FIELD(Type, name)                                                                               \
  ::weft::detail::zip_components<::weft::detail::Unwrapped<decltype(Type::name)>::type>(weft_visit, weft_a.name, \
                                                                                        weft_b.name);

#define WEFT_WITHOUT_FIRST(...) WEFT_DROP_FIRST(__VA_ARGS__)
#define WEFT_DROP_FIRST(first, ...) __VA_ARGS__

// Expands APPLY(Type, field) for each field. Each rescan of the list handles one more, up to about 340.
#define WEFT_EACH(APPLY, Type, ...) WEFT_RESCAN_256(WEFT_EACH_STEP(APPLY, Type, __VA_ARGS__))
#define WEFT_EACH_STEP(APPLY, Type, field, ...) \
  APPLY(Type, field) __VA_OPT__(WEFT_EACH_LATER WEFT_NO_ARGUMENTS(APPLY, Type, __VA_ARGS__))
#define WEFT_EACH_LATER() WEFT_EACH_STEP
#define WEFT_NO_ARGUMENTS ()
#define WEFT_RESCAN_256(...) WEFT_RESCAN_64(WEFT_RESCAN_64(WEFT_RESCAN_64(WEFT_RESCAN_64(__VA_ARGS__))))
#define WEFT_RESCAN_64(...) WEFT_RESCAN_16(WEFT_RESCAN_16(WEFT_RESCAN_16(WEFT_RESCAN_16(__VA_ARGS__))))
#define WEFT_RESCAN_16(...) WEFT_RESCAN_4(WEFT_RESCAN_4(WEFT_RESCAN_4(WEFT_RESCAN_4(__VA_ARGS__))))
#define WEFT_RESCAN_4(...) WEFT_RESCAN_1(WEFT_RESCAN_1(WEFT_RESCAN_1(WEFT_RESCAN_1(__VA_ARGS__))))
#define WEFT_RESCAN_1(...) __VA_ARGS__
/// \endcond
