package api

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"ravi/runtime/engine"
	"ravi/schema/fault"
)

// Credentials makes and checks the tokens with which a step reaches its runner
// as its run. They are in no store, and are worthless once the runner stops.
type Credentials struct{ key []byte }

// NewCredentials returns a maker with a key of its own.
func NewCredentials() *Credentials { return &Credentials{key: []byte(rand.Text())} }

// For returns the token of one try.
func (c *Credentials) For(try engine.Try) string {
	claim := fmt.Sprintf("step.%d.%d", int64(try.Run), try.Number)
	mac := hmac.New(sha256.New, c.key)
	mac.Write([]byte(claim))
	return fmt.Sprintf("%s.%x", claim, mac.Sum(nil)[:16])
}

func (c *Credentials) check(token string) (Caller, error) {
	var try engine.Try
	if _, err := fmt.Sscanf(token, "step.%d.%d.", &try.Run, &try.Number); err != nil || !hmac.Equal([]byte(token), []byte(c.For(try))) {
		return Caller{}, fault.New(fault.Forbidden, "the token is not one of this runner's")
	}
	return Caller{Role: RoleRead, Caller: engine.Caller{Try: try}}, nil
}
