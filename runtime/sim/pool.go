package sim

import (
	"sync"

	"ravi/internal/parallel"
)

// pool does plays side by side, and counts them.
type pool struct {
	progress    func(done, total int)
	mu          sync.Mutex
	done, total int
}

func (p *pool) each(n int, do func(i int)) {
	p.total += n
	parallel.Each(n, func(i int) {
		do(i)
		p.count()
	})
}

func (p *pool) count() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done++; p.progress != nil {
		p.progress(p.done, p.total)
	}
}
