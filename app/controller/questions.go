package controller

import (
	"sync"

	"syrup/app/questions"
	"syrup/app/state"
)

// Questions saves and removes saved questions.
type Questions struct {
	base
	store questions.Store
	// reloading keeps an older version from being published after a newer one.
	reloading sync.Mutex
}

func (c *Questions) start() {
	c.scheduler.Go(c.reload)
	c.onReturn(func() { c.scheduler.Go(c.reload) })
}

func (c *Questions) reload() {
	c.reloading.Lock()
	defer c.reloading.Unlock()
	list, err := c.store.Load()
	c.scheduler.Post(func() { c.state.Questions.Set(state.Questions{List: list, Err: err}) })
}

// Save adds question, or replaces the one of its name.
func (c *Questions) Save(question questions.Question) error {
	defer c.reload()
	return c.store.Put(question)
}

// Remove deletes the named question.
func (c *Questions) Remove(name string) error {
	defer c.reload()
	return c.store.Remove(name)
}
