package web

import (
	"net"
	"net/http"
	"strings"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

const signInPath = "/signin"

// SignInPath returns a path that signs a browser in as a person who may operate.
// It works once, within linkLifetime.
func (s *Site) SignInPath(person string) string {
	return signInPath + "?code=" + s.sessions.issue(pass{person: person, isLink: true}, linkLifetime)
}

func (s *Site) signInByLink(w http.ResponseWriter, r *http.Request) {
	if link, found := s.sessions.find(r.FormValue("code"), true, true); found {
		s.startSession(w, r, pass{person: link.person})
	} else if _, signedIn := s.caller(r); signedIn {
		http.Redirect(w, r, "/", http.StatusSeeOther)
	} else {
		s.askToSignIn(w, "That link was used already, or is too old.")
	}
}

func (s *Site) signInByToken(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimSpace(r.PostFormValue("token"))
	if _, err := s.service.Authenticate(r.Context(), token); err != nil {
		s.askToSignIn(w, "That token is not one of this store's.")
		return
	}
	s.startSession(w, r, pass{token: token})
}

func (s *Site) startSession(w http.ResponseWriter, r *http.Request, p pass) {
	setCookie(w, r, s.sessions.issue(p, sessionLifetime), int(sessionLifetime.Seconds()))
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (s *Site) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		s.sessions.find(cookie.Value, false, true)
	}
	setCookie(w, r, "", -1)
	s.askToSignIn(w, "")
}

func (s *Site) askToSignIn(w http.ResponseWriter, why string) {
	// To use the connection again, the server would first wait for a stranger's body.
	w.Header().Set("Connection", "close")
	w.Header().Set("WWW-Authenticate", "Bearer")
	s.renderer.render(w, http.StatusUnauthorized, "signin", frame{Title: "Sign in", Content: why})
}

// caller returns who a request is from: a signed-in browser, or a program with a token.
func (s *Site) caller(r *http.Request) (caller api.Caller, found bool) {
	p := pass{token: api.Bearer(r.Header)}
	if cookie, err := r.Cookie(cookieName(r)); err == nil && p.token == "" {
		p, _ = s.sessions.find(cookie.Value, false, false) // a blank pass is refused below
	}
	var err error
	if p.person != "" {
		caller = api.Owner(p.person)
		caller.Role = api.RoleOperate
	} else {
		caller, err = s.service.Authenticate(r.Context(), p.token)
	}
	caller.Actor.Type = store.ActorUser
	return caller, err == nil
}

// cookieName has the port, since cookies do not: runners on one machine would sign each other out.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host) // with no port there is one name
	return "ravi" + port
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}
