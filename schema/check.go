package schema

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"slices"
)

// Check refuses a manifest that no compiler would have made, since one may
// also come from a saved plan or over the network.
func (m *Manifest) Check() error {
	if err := m.CheckFormat(); err != nil {
		return err
	}
	for i := range m.Jobs {
		job := &m.Jobs[i]
		if i > 0 && m.Jobs[i-1].Address >= job.Address {
			return fmt.Errorf("job %s is out of order, or there twice", job.Address)
		}
		if err := m.checkJob(job); err != nil {
			return fmt.Errorf("job %s: %w", job.Address, err)
		}
	}
	for _, base := range m.Bases {
		if !slices.IsSortedFunc(base.Fields, func(a, b Field) int { return cmp.Compare(a.Name, b.Name) }) {
			return fmt.Errorf("the fields of base %s are out of order", base.Name)
		}
	}
	for file := range m.Files() {
		if !fs.ValidPath(file.Path) {
			return fmt.Errorf("shipped file %q is outside the project", file.Path)
		}
	}
	return m.checkDefinitions()
}

// Files yields the shipped files of each job and notifier, shared ones each time.
func (m *Manifest) Files() iter.Seq[File] {
	return func(yield func(File) bool) {
		each := func(shipped Shipment) bool {
			return !slices.ContainsFunc(shipped.Files, func(file File) bool { return !yield(file) })
		}
		for i := range m.Jobs {
			if !each(m.Jobs[i].Shipped) {
				return
			}
		}
		for _, notifier := range m.Notifiers {
			if !each(notifier.Shipped) {
				return
			}
		}
	}
}
