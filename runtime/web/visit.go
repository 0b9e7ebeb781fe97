package web

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"ravi/runtime/api"
)

// pageSize is how many items of a list one page shows.
const pageSize = 50

// visit is one request of someone who has signed in.
type visit struct {
	site   *Site
	w      http.ResponseWriter
	r      *http.Request
	caller api.Caller
	client *api.Client
}

func call[In, Out any](v *visit, op api.Op[In, Out], in In) (Out, error) {
	return op.Call(v.r.Context(), v.client, in)
}

func (v *visit) isPost() bool { return v.r.Method == http.MethodPost }

func (v *visit) render(status int, page, title string, content any) {
	v.site.renderer.render(v.w, status, page, frame{
		Title: title, Person: v.caller.Actor.ID, MayOperate: v.caller.Role >= api.RoleOperate, IsLive: !v.isPost(), Content: content,
	})
}

func (v *visit) show(page, title string, content any) error {
	v.render(http.StatusOK, page, title, content)
	return nil
}

func (v *visit) goTo(path string) error {
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

// page is the part of a list that the address asks for.
func (v *visit) page() api.Page {
	offset, _ := strconv.Atoi(v.r.FormValue("offset")) // anything else is the first page
	return api.Page{Limit: pageSize, Offset: max(offset, 0)}
}

// pager says which part of a list is shown, and links to its neighbours.
type pager struct {
	From, To, Total int
	Previous, Next  string
}

func (v *visit) pager(total int) pager {
	offset := v.page().Offset
	from, to := v.page().Bounds(total)
	p := pager{From: min(from+1, total), To: to, Total: total}
	if offset > 0 {
		p.Previous = v.withQuery("offset", strconv.Itoa(max(offset-pageSize, 0)))
	}
	if p.To < total {
		p.Next = v.withQuery("offset", strconv.Itoa(p.To))
	}
	return p
}

// withQuery returns this page's address from its start, with one parameter set.
func (v *visit) withQuery(name, value string) string {
	query := url.Values{}
	maps.Copy(query, v.r.URL.Query())
	query.Del("offset")
	query.Set(name, value)
	return "?" + query.Encode()
}

// confirmation asks before an act. The form posts to the page's own address.
type confirmation struct {
	Explanation string
	Button      string
	Back        string
	// AsksOutcome adds the choices of a resolve.
	AsksOutcome bool
}
