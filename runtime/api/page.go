package api

// Page asks for a part of a list. A Limit of zero asks for all of it.
type Page struct {
	Limit  int `json:"limit,omitempty"`
	Offset int `json:"offset,omitempty"`
}

// List is a part of a list, with the length of the whole.
type List[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
}

// Bounds returns where the page starts and ends in a list of so many.
func (p Page) Bounds(total int) (from, to int) {
	from = min(max(p.Offset, 0), total)
	if p.Limit <= 0 {
		return from, total
	}
	return from, from + min(p.Limit, total-from)
}

// pageOf returns a page of all, each as view shows it.
func pageOf[T, V any](all []T, page Page, view func(T) V) List[V] {
	from, to := page.Bounds(len(all))
	return List[V]{Items: each(all[from:to], view), Total: len(all)}
}

// asItIs is the view of what needs none.
func asItIs[T any](item T) T { return item }

// each maps items to their views. It never returns nil, which JSON would show as null.
func each[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}
