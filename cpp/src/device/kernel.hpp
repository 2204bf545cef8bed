#pragma once

#include "device/printing/array.hpp"
#include "device/site.hpp"

namespace thalweg::device {

/// Gathers what one launch is to do with the values on the newest tape.
class Kernel {
public:
    Kernel(Site& site, const std::string& name)
        : site_(&site), program_{.name = "thalweg_" + name} {}
    /// Tiles that are not `awake` do nothing.
    Kernel(Site& site, const std::string& name, Flag awake) : Kernel(site, name) {
        program_.awake = awake.id();
    }
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;
    ~Kernel() = default;

    void only_in_cells(Flag wanted) { program_.wanted = wanted.id(); }

    /// A plane's values. They are stored if they have changed by the launch.
    template <class T>
    Array<T>& open(const Plane<T>& plane) {
        for (const Opened& opened : opened_) {
            if (opened.plane == &plane) {
                return *static_cast<Array<T>*>(opened.array.get());
            }
        }
        const Value<T> old = *site_->reading(plane);
        const auto array = std::make_shared<Array<T>>(old);
        opened_.push_back({&plane, array, [this, &plane, &now = array->value, old] {
                               if (!now.is_same(old)) {
                                   store(site_->writing(plane), now);
                               }
                           }});
        return *array;
    }
    template <class T>
    Value<T>& operator()(const Plane<T>& plane) {
        return open(plane).value;
    }
    /// Null for an empty plane.
    template <class T>
    T* row(const Plane<T>& plane) {
        return plane.empty() ? nullptr : open(plane).row();
    }

    template <class T>
    void store(const Buffer<T>& plane, std::type_identity_t<Value<T>> value) {
        add(Effect::Kind::store, plane.memory, value.id());
    }
    /// Stores a value in a scratch plane, from which later kernels then read it.
    template <class T>
    Buffer<T> keep(const std::string& name, Value<T>& value) {
        const Buffer<T> plane = site_->scratch<T>(name);
        store(plane, value);
        value = *plane;
        return plane;
    }
    template <class T>
    void put(const Buffer<T>& buffer, Int index, std::type_identity_t<Value<T>> value) {
        add(Effect::Kind::put, buffer.memory, value.id(), index.id());
    }
    template <class T>
    void put_if(Flag wanted, const Buffer<T>& buffer, Int index, Value<T> value) {
        put(buffer, index, value);
        program_.effects.back().when = wanted.id();
    }
    void append_if(Flag wanted, const Buffer<std::int32_t>& list, Int item) {
        add(Effect::Kind::append, list.memory, item.id(), no_node, wanted.id());
    }
    /// Each tile adds its cells' sum to its own item, counted from the `first`.
    void add_by_tile(const Buffer<double>& sums, Index first, Value<double> value) {
        add(Effect::Kind::add, sums.memory, value.id(), given(first).id());
    }
    void raise(const Buffer<double>& highest, Value<double> value) {
        add(Effect::Kind::raise, highest.memory, value.id());
    }

    void run(const Area& cells) {
        close();
        site_->queue->launch(program_, site_->layout, cells);
    }
    void run(std::size_t items) {
        close();
        site_->queue->launch(program_, site_->layout, items);
    }
    /// In the cells that are at these places in the planes.
    void run_at(const Buffer<std::int32_t>& places) {
        program_.place = places[item_index()].id();
        run(places.size);
    }

private:
    struct Opened {
        const void* plane;
        std::shared_ptr<void> array;
        std::function<void()> store;
    };

    void add(Effect::Kind kind, const Handle& buffer, Id value, Id index = no_node,
             Id when = no_node) {
        program_.effects.push_back({kind, Tape::current().place_of(buffer), value, index, when});
    }
    void close() {
        for (const Opened& opened : opened_) {
            opened.store();
        }
    }

    Site* site_;
    Program program_;
    std::vector<Opened> opened_;
};

/// A sum of any number of terms. If there are more than a few, each has a launch of its own, or
/// every new count would compile a kernel, with ever more arguments.
template <class T>
class LongSum {
public:
    /// It is needed only in these `cells`.
    LongSum(Site& site, const Area& cells, std::size_t terms, std::size_t few, Value<T> first = {})
        : value(first), site_(&site), cells_(cells) {
        if (terms > few) {
            name_ = "sum" + std::to_string(sizeof(T)) + "_" +
                    std::to_string(Tape::current().next_serial());
        }
    }

    /// Once `value` has gained a term.
    void settle() {
        if (!name_.empty()) {
            Kernel kernel(*site_, "partial_sum");
            kernel.keep(name_, value);
            kernel.run(cells_);
        }
    }

    Value<T> value;

private:
    Site* site_;
    Area cells_;
    std::string name_;
};

}  // namespace thalweg::device
