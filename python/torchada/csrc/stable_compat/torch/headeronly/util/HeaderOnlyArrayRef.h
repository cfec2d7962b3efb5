// A view of an array, for torch 2.9.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace torch::headeronly {

template <class T> class HeaderOnlyArrayRef {
public:
    constexpr HeaderOnlyArrayRef() = default;
    constexpr HeaderOnlyArrayRef(const T *first, size_t size) : first_(first), size_(size) {}
    constexpr HeaderOnlyArrayRef(const std::initializer_list<T> &items)
        : HeaderOnlyArrayRef(items.begin(), items.size()) {}
    template <class Container, class = decltype(static_cast<const T *>(
                                   std::data(std::declval<const Container &>())))>
    constexpr HeaderOnlyArrayRef(const Container &items)
        : HeaderOnlyArrayRef(std::data(items), std::size(items)) {}

    constexpr const T *data() const {
        return first_;
    }
    constexpr size_t size() const {
        return size_;
    }
    constexpr bool empty() const {
        return size_ == 0;
    }
    constexpr const T *begin() const {
        return first_;
    }
    constexpr const T *end() const {
        return first_ + size_;
    }
    constexpr const T &front() const {
        return first_[0];
    }
    constexpr const T &back() const {
        return first_[size_ - 1];
    }
    constexpr const T &operator[](size_t index) const {
        return first_[index];
    }
    bool equals(HeaderOnlyArrayRef other) const {
        return std::equal(begin(), end(), other.begin(), other.end());
    }
    std::vector<T> vec() const {
        return std::vector<T>(begin(), end());
    }

private:
    const T *first_ = nullptr;
    size_t size_ = 0;
};

using IntHeaderOnlyArrayRef = HeaderOnlyArrayRef<int64_t>;

} // namespace torch::headeronly
