package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
)

// Authenticate returns who bears a token. It asks the store each time, so that
// a revocation holds at once.
func (s *Service) Authenticate(ctx context.Context, text string) (Caller, error) {
	if text == "" {
		return Caller{}, fault.New(fault.Unauthorized, "the request has no token").
			Try("Set RAVI_TOKEN. The runner's owner makes one with: ravi tokens add")
	}
	var token *store.Token
	if err := s.Store.Read(ctx, func(tx *store.Tx) error {
		token = tx.Token(schema.Digest([]byte(text)))
		return nil
	}); err != nil {
		return Caller{}, fault.New(fault.Unavailable, "the runner cannot check tokens just now")
	}
	if token == nil {
		return Caller{}, fault.New(fault.Unauthorized, "the token is not one of this runner's, or was removed").Try("Check RAVI_TOKEN.")
	}
	role, err := tokenRole(token.Role)
	return Caller{Role: role, Caller: engine.Caller{Actor: store.Actor{Type: store.ActorCLI, ID: token.Name}}}, err
}

// ByToken identifies a caller on the network, by its bearer token alone.
func (s *Service) ByToken(r *http.Request) (Caller, error) {
	return s.Authenticate(r.Context(), Bearer(r.Header))
}

// Bearer returns a request's bearer token, or "".
func Bearer(header http.Header) string {
	if scheme, token, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// OnSocket identifies a caller on the runner's socket: a step by its credential,
// and anyone else as the owner, since only the owner can open the socket.
func OnSocket(credentials *Credentials) func(*http.Request) (Caller, error) {
	return func(r *http.Request) (Caller, error) {
		if token := Bearer(r.Header); token != "" {
			return credentials.check(token)
		}
		person, err := url.PathUnescape(r.Header.Get(personHeader))
		return Owner(person), err
	}
}

// Guard lets only the bearer of a token, of any role, through to next.
func (s *Service) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.ByToken(r); err != nil {
			Refuse(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}
