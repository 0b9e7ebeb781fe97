// Package web is the runner's page: rendered on the server from the same
// operations that the command line calls, with nothing fetched from outside.
package web

import (
	"net/http"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/flow"
)

// maxForm has room for a whole row, twice and percent-encoded.
const maxForm = 2 << 20

// Site serves the pages.
type Site struct {
	service  *api.Service
	flowOf   func(*schema.Manifest) flow.Graph
	sessions *sessions
	renderer *renderer
}

// New returns the site of a service. Working out a flow takes the compiler, so flowOf is handed in.
func New(service *api.Service, flowOf func(*schema.Manifest) flow.Graph) *Site {
	return &Site{service: service, flowOf: flowOf, sessions: newSessions(service.Now), renderer: newRenderer()}
}

// Handler refuses posts from other sites, and everything else from whoever has not signed in.
func (s *Site) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, show := range map[string]func(*visit) error{
		"GET /{$}":                           overview,
		"GET /routines/{project}/{routine}":  routinePage,
		"GET /jobs/{job}":                    jobPage,
		"/jobs/{job}/{act}":                  actOnJob,
		"GET /runs":                          runsPage,
		"GET /runs/{run}":                    runPage,
		"/runs/{run}/{act}":                  actOnRun,
		"GET /bases":                         basesPage,
		"GET /bases/{project}/{base}":        rowsPage,
		"/bases/{project}/{base}/new":        newRowPage,
		"/bases/{project}/{base}/rows/{row}": rowPage,
		"GET /revisions":                     revisionsPage,
		"/":                                  notFound,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, show) })
	}
	mux.HandleFunc("GET "+signInPath, s.signInByLink)
	mux.HandleFunc("POST "+signInPath, s.signInByToken)
	mux.HandleFunc("POST /signout", s.signOut)
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxForm))
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request, show func(*visit) error) {
	caller, signedIn := s.caller(r)
	if !signedIn {
		s.askToSignIn(w, "")
		return
	}
	v := &visit{site: s, w: w, r: r, caller: caller, client: api.Within(s.service, caller)}
	err := r.ParseForm()
	if err != nil {
		err = fault.New(fault.InvalidInput, "the form cannot be read: %v", err)
	} else {
		err = show(v)
	}
	if err != nil {
		refusal := fault.Of(err)
		v.render(api.HTTPStatus(refusal.Code), "error", "That did not work", refusal)
	}
}

func notFound(v *visit) error {
	v.render(http.StatusNotFound, "error", "No such page", fault.New(fault.Usage, "there is nothing at %s", v.r.URL.Path))
	return nil
}
