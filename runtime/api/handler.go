package api

import (
	"net/http"
	"strings"
	"time"

	"ravi/schema"
	"ravi/schema/fault"
)

const (
	// PathPrefix starts the path of every operation.
	PathPrefix   = "/v1/"
	personHeader = "Ravi-Person"

	// maxRequest has room for a project with all its shipped files, or for an import.
	maxRequest = 256 << 20
	// callTimeout is how long a known caller has to send a request and take its answer.
	callTimeout = 10 * time.Minute
)

// Handler serves each operation as POST /v1/<name>, with JSON both ways.
func (s *Service) Handler(identify func(*http.Request) (Caller, error)) http.Handler {
	byPath := map[string]operation{}
	for _, op := range operations() {
		byPath[op.path()] = op
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		op := byPath[r.URL.Path]
		by, err := identify(r)
		switch {
		case err != nil:
		case op == nil || r.Method != http.MethodPost:
			err = fault.New(fault.Usage, "the runner has no operation %s %s", r.Method, r.URL.Path).Try("Restart it with this release of ravi.")
		default:
			err = op.allows(by)
		}
		if err != nil {
			Refuse(w, err)
			return
		}
		allowTime(w, by)
		r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
		out, err := op.serve(&call{Service: s, ctx: r.Context(), by: by}, r)
		respond(w, out, err)
	})
}

// allowTime replaces the server's deadlines, which are for strangers. The owner has none.
func allowTime(w http.ResponseWriter, by Caller) {
	var deadline time.Time
	if by.Role < RoleOwner {
		deadline = time.Now().Add(callTimeout)
	}
	// Where these fail the connection is gone, which the next read shows.
	control := http.NewResponseController(w)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)
}

// Refuse answers with an error, and reads no more of the request.
func Refuse(w http.ResponseWriter, err error) {
	// To use the connection again, the server would first wait for the body.
	w.Header().Set("Connection", "close")
	if fault.Of(err).Code == fault.Unauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	respond(w, nil, err)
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
		w.WriteHeader(HTTPStatus(refusal.Code))
	}
	_, _ = w.Write(body) // the client has gone
}

// HTTPStatus returns the status that answers a kind of failure.
func HTTPStatus(code fault.Code) int {
	switch code {
	case fault.Internal:
		return http.StatusInternalServerError
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	case fault.Unauthorized:
		return http.StatusUnauthorized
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
