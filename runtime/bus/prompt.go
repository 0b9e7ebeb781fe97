package bus

import "errors"

// ErrNotDelivered marks a prompt that surely did not reach the daemon, so that
// sending it again is safe.
var ErrNotDelivered = errors.New("prompt not delivered")
