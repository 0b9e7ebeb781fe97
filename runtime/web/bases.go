package web

import (
	"strings"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

func basesPage(v *visit) error {
	list, err := call(v, api.Bases, v.page())
	if err != nil {
		return err
	}
	return v.show("bases", "Bases", listContent[api.Base]{list.Items, v.pager(list.Total)})
}

// baseName is the base that the address names.
func (v *visit) baseName() string { return v.r.PathValue("project") + "/" + v.r.PathValue("base") }

func (v *visit) basePath(more ...string) string {
	return path(append([]string{"bases", v.r.PathValue("project"), v.r.PathValue("base")}, more...)...)
}

type rowsContent struct {
	listContent[api.Row]
	Base    api.Base
	Path    string
	Columns []heading
	Query   api.RowQuery
	// Field and Wanted are the filter as it was typed, and Refusal why it cannot be used.
	Field, Wanted string
	Refusal       error
}

// heading sorts by its field, or the other way round when it already does.
type heading struct {
	schema.Field
	Link, Sorted string
}

func rowsPage(v *visit) (err error) {
	c := rowsContent{Path: v.basePath(), Field: v.r.FormValue("field"), Wanted: v.r.FormValue("q")}
	if c.Base, err = call(v, api.ShowBase, api.BaseName{Base: v.baseName()}); err != nil {
		return err
	}
	c.Query = api.RowQuery{Base: v.baseName(), View: v.r.FormValue("view"), Archived: v.r.FormValue("archived") != "", Page: v.page()}
	sortBy, descending := strings.CutSuffix(v.r.FormValue("sort"), ":desc")
	if sortBy != "" {
		c.Query.OrderBy = []schema.Order{{Field: sortBy, Descending: descending}}
	}
	for _, field := range c.Base.Fields {
		h := heading{Field: field, Link: v.withQuery("sort", field.Name)}
		if field.Name == sortBy && descending {
			h.Sorted = "descending"
		} else if field.Name == sortBy {
			h.Sorted, h.Link = "ascending", v.withQuery("sort", field.Name+":desc")
		}
		c.Columns = append(c.Columns, h)
	}
	if c.Query.Where, c.Refusal = filterOf(c.Base.Base, c.Field, c.Wanted); c.Refusal == nil {
		list, err := call(v, api.QueryRows, c.Query)
		if err != nil {
			return err
		}
		c.Items, c.Pager = list.Items, v.pager(list.Total)
	}
	return v.show("rows", c.Base.Name, c)
}

// filterOf looks for a part of a text, an item of a list, or a whole value of
// another type. With no field named it looks for a part of any value.
func filterOf(base *schema.Base, name, wanted string) (*expr.Expr, error) {
	if wanted == "" {
		return nil, nil
	}
	apply := func(function string, args ...*expr.Expr) *expr.Expr {
		return &expr.Expr{Op: expr.OpCall, Name: function, Args: args}
	}
	part := func(field *schema.Field) *expr.Expr {
		value := expr.Ref("row", field.Name)
		if field.Type == schema.ListField || field.Type == schema.JSONField {
			value = apply("jsonencode", value)
		}
		return apply("strcontains", apply("lower", apply("tostring", value)), expr.Literal(expr.Text(strings.ToLower(wanted))))
	}
	switch field := base.Field(name); {
	case field == nil:
		anywhere := &expr.Expr{Op: expr.OpOr}
		for i := range base.Fields {
			anywhere.Args = append(anywhere.Args, part(&base.Fields[i]))
		}
		return anywhere, nil
	case field.Type == schema.TextField || field.Type == schema.JSONField:
		return part(field), nil
	case field.Type == schema.ListField:
		return apply("contains", expr.Ref("row", name), expr.Literal(expr.Text(wanted))), nil
	default:
		value, err := field.Parse(wanted)
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "%s: %v", name, err)
		}
		return &expr.Expr{Op: expr.OpEqual, Args: []*expr.Expr{expr.Ref("row", name), expr.Literal(value)}}, nil
	}
}
