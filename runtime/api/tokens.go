package api

import (
	"crypto/rand"
	"slices"
	"strings"
	"unicode"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

const (
	// tokenPrefix lets people and secret scanners know a token when they see one.
	tokenPrefix      = "ravi_"
	longestTokenName = 100
)

// TokenRequest asks for a token. Its name is the person that it acts as.
type TokenRequest struct {
	Name string `json:"name"`
	Role string `json:"role"`
}

// NewToken is a token with its text, which is never shown again.
type NewToken struct {
	*store.Token
	Text string `json:"token"`
}

// AddToken makes a token.
var AddToken = Op[TokenRequest, NewToken]{name: "tokens.add", role: RoleOwner, creates: true, do: func(c *call, in TokenRequest) (NewToken, error) {
	if _, err := tokenRole(in.Role); err != nil {
		return NewToken{}, err
	}
	isOdd := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	if in.Name == "" || len(in.Name) > longestTokenName || in.Name != strings.TrimSpace(in.Name) || strings.ContainsFunc(in.Name, isOdd) {
		return NewToken{}, fault.New(fault.InvalidInput, "a token's name is printable text of 1 to %d bytes, with no space around it", longestTokenName)
	}
	c.target, c.detail = in.Name, in.Role
	return write(c, func(t *engine.Turn) (NewToken, error) {
		// With 128 random bits, a fast hash is as safe as a slow one.
		token := NewToken{&store.Token{Name: in.Name, Role: in.Role, AddedBy: c.by.Actor.ID, AddedAt: t.Now}, tokenPrefix + rand.Text()}
		if !t.Tx().AddToken(token.Token, schema.Digest([]byte(token.Text))) {
			return NewToken{}, fault.New(fault.Conflict, "there is a token named %q already", in.Name).Try("Remove it first, with: ravi tokens rm")
		}
		return token, nil
	})
}}

// Tokens lists the tokens, by name.
var Tokens = Op[Page, List[*store.Token]]{name: "tokens", role: RoleOwner, do: func(c *call, in Page) (list List[*store.Token], err error) {
	err = c.Store.Read(c.ctx, func(tx *store.Tx) error {
		list = pageOf(tx.Tokens(), in, asItIs)
		return nil
	})
	return list, err
}}

// TokenName names a token.
type TokenName struct {
	Name string `json:"name"`
}

// RemoveToken revokes a token: the next request that bears it is refused.
var RemoveToken = Op[TokenName, *store.Token]{name: "tokens.rm", role: RoleOwner, do: func(c *call, in TokenName) (*store.Token, error) {
	c.target = in.Name
	return write(c, func(t *engine.Turn) (*store.Token, error) {
		tokens := t.Tx().Tokens()
		names := each(tokens, func(token *store.Token) string { return token.Name })
		i := slices.Index(names, in.Name)
		if i < 0 {
			return nil, fault.New(fault.TokenNotFound, "there is no token named %q", in.Name).
				Suggest(suggest.Nearest(in.Name, names)).Try("List them with: ravi tokens list")
		}
		t.Tx().DeleteToken(in.Name)
		return tokens[i], nil
	})
}}
