package api

import (
	"net/http"
	"net/url"
	"strings"

	"ravi/schema"
	"ravi/schema/fault"
)

const (
	pathPrefix   = "/v1/"
	personHeader = "Ravi-Person"

	// maxRequest has room for a project with all its shipped files, or for an import.
	maxRequest = 256 << 20
)

// Handler serves each operation as POST /v1/<name>, with JSON both ways.
func (s *Service) Handler(identify func(*http.Request) (Caller, error)) http.Handler {
	mux := http.NewServeMux()
	for _, op := range operations() {
		mux.HandleFunc("POST "+op.path(), func(w http.ResponseWriter, r *http.Request) {
			by, err := identify(r)
			var out any
			if err == nil {
				out, err = op.serve(&call{s, r.Context(), by}, http.MaxBytesReader(w, r.Body, maxRequest))
			}
			respond(w, out, err)
		})
	}
	mux.HandleFunc(pathPrefix, func(w http.ResponseWriter, r *http.Request) {
		respond(w, nil, fault.New(fault.Usage, "the runner has no operation %s", r.URL.Path).Try("Restart it with this release of ravi."))
	})
	return mux
}

func respond(w http.ResponseWriter, out any, err error) {
	var body []byte
	if err == nil {
		body, err = schema.Marshal(out)
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		refusal := fault.Of(err)
		body, _ = schema.Marshal(refusal) // only strings
		w.WriteHeader(httpStatus(refusal.Code))
	}
	_, _ = w.Write(body) // the client has gone
}

func httpStatus(code fault.Code) int {
	switch code {
	case fault.Internal:
		return http.StatusInternalServerError
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	case fault.Forbidden:
		return http.StatusForbidden
	case fault.LimitExceeded:
		return http.StatusRequestEntityTooLarge
	case fault.Conflict, fault.VersionConflict, fault.PlanStale:
		return http.StatusConflict
	}
	if strings.HasSuffix(string(code), "_NOT_FOUND") {
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

// OnSocket identifies a caller on the runner's socket: a step by its credential,
// and anyone else as the owner, since only the owner can open the socket.
func OnSocket(credentials *Credentials) func(*http.Request) (Caller, error) {
	return func(r *http.Request) (Caller, error) {
		if token, has := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); has {
			return credentials.check(token)
		}
		person, err := url.PathUnescape(r.Header.Get(personHeader))
		return Owner(person), err
	}
}
