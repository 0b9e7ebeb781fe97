package web

import (
	"net/http"
	"slices"
	"strconv"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

type rowContent struct {
	Base     api.Base
	BasePath string
	// Row is zero for a new one.
	Row     api.Row
	Inputs  []input
	History []api.RowWrite
	// Refusal says why the posted form was not written.
	Refusal *fault.Error
}

func (v *visit) showRow(title string, c rowContent, refusal error) error {
	status := http.StatusOK
	if c.BasePath = v.basePath(); refusal != nil {
		c.Refusal = fault.Of(refusal)
		status = api.HTTPStatus(c.Refusal.Code)
	}
	v.render(status, "row", title, c)
	return nil
}

func newRowPage(v *visit) (err error) {
	var c rowContent
	if c.Base, err = call(v, api.ShowBase, api.BaseName{Base: v.baseName()}); err != nil {
		return err
	}
	if v.isPost() {
		var written api.Written
		values := valuesOf(c.Base.Base, edits(c.Base.Base, v.r.PostForm))
		if written, err = call(v, api.AddRows, api.AddRequest{Base: v.baseName(), Rows: []api.Values{values}}); err == nil {
			return v.goTo(v.basePath("rows", written.Rows[0].ID))
		}
	}
	c.Inputs = inputsOf(c.Base.Base, func(field *schema.Field) expr.Value { return expr.Raw(string(field.Default)) }, v.r.PostForm)
	return v.showRow("New row in "+c.Base.Name, c, err)
}

func rowPage(v *visit) (err error) {
	var c rowContent
	if c.Base, err = call(v, api.ShowBase, api.BaseName{Base: v.baseName()}); err != nil {
		return err
	}
	name := api.RowName{Base: v.baseName(), ID: v.r.PathValue("row")}
	var refusal error
	if v.isPost() {
		if refusal = v.writeRow(c.Base.Base, name); refusal == nil {
			return v.goTo(v.basePath("rows", name.ID))
		}
	}
	if c.Row, err = call(v, api.GetRow, name); err != nil {
		return err
	}
	latest := api.Page{Offset: int(c.Row.Version) - pageSize}
	history, err := call(v, api.RowHistory, api.HistoryRequest{RowName: name, Page: latest})
	if err != nil {
		return err
	}
	c.History = history.Items
	slices.Reverse(c.History)
	c.Inputs = inputsOf(c.Base.Base, func(field *schema.Field) expr.Value { return c.Row.Values.Get(field.Name) }, v.r.PostForm)
	return v.showRow(c.Row.ID+" in "+c.Base.Name, c, refusal)
}

// writeRow writes over only the version that the person saw, so that nobody approves unseen values.
func (v *visit) writeRow(base *schema.Base, name api.RowName) (err error) {
	request := api.UpdateRequest{RowName: name}
	if request.ExpectedVersion, err = strconv.ParseInt(v.r.PostFormValue("version"), 10, 64); err != nil || request.ExpectedVersion < 1 {
		return fault.New(fault.InvalidInput, "the form does not say which version of the row it showed")
	}
	switch form, changed := v.r.PostForm, edits(base, v.r.PostForm); {
	case form.Has("decision"):
		request.Set.Text = map[string]string{form.Get("approval"): form.Get("decision")}
	case form.Has("archive"):
		request.Archive = new(form.Get("archive") == "true")
	case len(changed) == 0:
		return nil
	default:
		request.Set = valuesOf(base, changed)
	}
	_, err = call(v, api.UpdateRow, request)
	return err
}
