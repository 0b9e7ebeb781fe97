package expr

import (
	"errors"
	"regexp"
	"regexp/syntax"
)

const (
	// limitedWork is what one limited evaluation may do, about in bytes handled.
	limitedWork = 4 << 20
	nodeWork    = 256
)

// ErrTooCostly is the failure of an evaluation that ran into its Limit.
var ErrTooCostly = errors.New("the expression takes too much work")

// Limit keeps the expressions of someone who may not run code from taking much
// time or memory. Once one has run into it, all that share it fail.
type Limit struct {
	// Done ends the time for all of them.
	Done <-chan struct{}
	Hit  bool
}

func (ev *evaluator) spend(work int) error {
	limit := ev.scope.Limit
	if limit == nil {
		return nil
	}
	ev.work += work
	select {
	case <-limit.Done:
		limit.Hit = true
	default:
		limit.Hit = limit.Hit || ev.work > limitedWork
	}
	if limit.Hit {
		return ErrTooCostly
	}
	return nil
}

// metered is eval under a Limit: it charges for the node, and then for its result.
func (ev *evaluator) metered(e *Expr) (Value, error) {
	if err := ev.spend(nodeWork); err != nil {
		return Value{}, err
	}
	ev.paidFor = e
	v, err := ev.eval(e)
	if ev.paidFor = nil; err != nil {
		return v, err
	}
	return v, ev.spend(len(v.raw))
}

// pattern compiles a regular expression that will read some text so many times.
// Under a limit it is paid for first, and stays out of the cache.
func (c call) pattern(pattern string, text, passes int) (*regexp.Regexp, error) {
	if c.limited == nil {
		return patterns.compile(pattern)
	}
	const byteWork, instructionWork = 1024, 64
	if !c.limited.afford(len(pattern) * byteWork) {
		return nil, ErrTooCostly
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	if !c.limited.afford(len(program.Inst) * (instructionWork + text*passes/8)) {
		return nil, ErrTooCostly
	}
	return regexp.Compile(pattern)
}

func (l *Limit) afford(work int) bool {
	l.Hit = l.Hit || work > limitedWork
	return !l.Hit
}
