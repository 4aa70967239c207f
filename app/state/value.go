package state

import "reflect"

// Value is one observable piece of state. It belongs to the UI thread.
type Value[T any] struct {
	current   T
	observers []func()
}

// Get returns the current value.
func (v *Value[T]) Get() T { return v.current }

// Set notifies the observers if next differs from the current value.
func (v *Value[T]) Set(next T) {
	if !reflect.DeepEqual(v.current, next) {
		v.Publish(next)
	}
}

// Publish stores next and notifies the observers, even if nothing has changed.
func (v *Value[T]) Publish(next T) {
	v.current = next
	v.Notify()
}

// Notify calls the observers in the order in which they subscribed.
func (v *Value[T]) Notify() {
	for _, observer := range v.observers {
		observer()
	}
}

// Subscribe calls observer after each change.
func (v *Value[T]) Subscribe(observer func()) { v.observers = append(v.observers, observer) }

// Observable is a Value of any type.
type Observable interface{ Subscribe(observer func()) }

// Watch calls observer now, and whenever one of values changes.
func Watch(observer func(), values ...Observable) {
	for _, value := range values {
		value.Subscribe(observer)
	}
	observer()
}
