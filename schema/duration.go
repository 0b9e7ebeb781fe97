package schema

import "time"

// Duration is a length of time. Zero means that none is set.
type Duration time.Duration

// Std returns the duration as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }
