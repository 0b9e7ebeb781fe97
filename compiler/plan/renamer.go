package plan

import (
	"cmp"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
)

// renamer returns copies of a manifest's parts with the moves applied. Its
// methods take the names that bases had before.
type renamer struct{ schema.Renames }

func (r renamer) baseName(name string) string {
	return strings.TrimPrefix(r.To(schema.BaseAddress(name)), schema.BaseAddress(""))
}

func (r renamer) fieldName(base, name string) string {
	to, moved := r.Renames[schema.FieldAddress(base, name)]
	if stayed, inBase := strings.CutPrefix(to, schema.FieldAddress(r.baseName(base), "")); moved && inBase {
		return stayed
	}
	return name
}

func (r renamer) base(base schema.Base) schema.Base {
	name := base.Name
	fieldName := func(field string) string { return r.fieldName(name, field) }
	base.Name = r.baseName(name)
	base.Fields = each(base.Fields, func(field schema.Field) schema.Field {
		field.Name, field.Locks = fieldName(field.Name), each(field.Locks, fieldName)
		return field
	})
	slices.SortFunc(base.Fields, func(a, b schema.Field) int { return cmp.Compare(a.Name, b.Name) })
	base.Views = each(base.Views, func(view schema.View) schema.View {
		view.Where, view.OrderBy = r.expr(view.Where, name, "row"), r.order(view.OrderBy, name)
		return view
	})
	return base
}

func (r renamer) order(keys []schema.Order, base string) []schema.Order {
	return each(keys, func(key schema.Order) schema.Order {
		key.Field = r.fieldName(base, key.Field)
		return key
	})
}

func (r renamer) job(job schema.Job) schema.Job {
	base := job.Base
	job.Address, job.Covers, job.Base = r.To(job.Address), each(job.Covers, r.To), r.baseName(base)
	job.OrderBy, job.Steps = r.order(job.OrderBy, base), r.steps(job.Steps, base)
	r.rewrite(base, &job.Filter, &job.Where, &job.IdempotencyKey, &job.Group)
	return job
}

// steps renames within the steps of a job whose rows are those of base.
func (r renamer) steps(steps []schema.Step, base string) []schema.Step {
	return each(steps, func(s schema.Step) schema.Step {
		r.rewrite(base, &s.When, &s.Success)
		switch {
		case s.Shell != nil:
			s.Shell = new(*s.Shell)
			rename := func(e *expr.Expr) *expr.Expr { return r.expr(e, base, "row") }
			s.Shell.Argv, s.Shell.Args = each(s.Shell.Argv, rename), each(s.Shell.Args, rename)
			s.Shell.Env, s.Shell.Stdin = r.named(s.Shell.Env, base, ""), rename(s.Shell.Stdin)
		case s.HTTP != nil:
			s.HTTP = new(*s.HTTP)
			r.rewrite(base, &s.HTTP.URL, &s.HTTP.Body)
			for _, named := range []*schema.Exprs{&s.HTTP.Query, &s.HTTP.Headers, &s.HTTP.Form} {
				*named = r.named(*named, base, "")
			}
		case s.Prompt != nil:
			s.Prompt = new(*s.Prompt)
			r.rewrite(base, &s.Prompt.Message, &s.Prompt.Session)
		case s.Publish != nil:
			s.Publish = new(*s.Publish)
			r.rewrite(base, &s.Publish.Topic, &s.Publish.Data)
		case s.Insert != nil:
			s.Insert = r.insert(*s.Insert, base)
		default:
			s.Update = r.update(*s.Update, base)
		}
		return s
	})
}

func (r renamer) insert(insert schema.Insert, base string) *schema.Insert {
	r.rewrite(base, &insert.Values, &insert.Rows)
	insert.Values, insert.Rows = r.rows(insert.Values, insert.Base), r.rows(insert.Rows, insert.Base)
	insert.Base = r.baseName(insert.Base)
	return &insert
}

func (r renamer) update(update schema.Update, base string) *schema.Update {
	target := update.Base
	r.rewrite(base, &update.ID, &update.Archive)
	update.Base, update.Set, update.Append = r.baseName(target), r.named(update.Set, base, target), r.named(update.Append, base, target)
	if update.Decide != nil {
		update.Decide = new(*update.Decide)
		update.Decide.Field = r.fieldName(target, update.Decide.Field)
		r.rewrite(base, &update.Decide.Decision, &update.Decide.By)
	}
	return &update
}

// named renames within expressions, whose names are fields of target if there is one.
func (r renamer) named(exprs schema.Exprs, base, target string) schema.Exprs {
	if exprs == nil {
		return nil
	}
	renamed := make(schema.Exprs, len(exprs))
	for name, e := range exprs {
		renamed[r.fieldName(target, name)] = r.expr(e, base, "row")
	}
	return renamed
}

func (r renamer) rewrite(base string, exprs ...**expr.Expr) {
	for _, e := range exprs {
		*e = r.expr(*e, base, "row")
	}
}

// expr renames the fields that e reads from rows, and from the names that stand for a row.
func (r renamer) expr(e *expr.Expr, base string, rowNames ...string) *expr.Expr {
	if e == nil || base == "" {
		return e
	}
	renamed := *e
	field := -1
	switch {
	case e.Op == expr.OpFor && e.Args[0].Op == expr.OpRef && e.Args[0].Name == "rows":
		rowNames = append(slices.Clip(rowNames), e.Path[1])
	case e.Op == expr.OpRef && slices.Contains(rowNames, e.Name):
		field = 0
	case e.Op == expr.OpRef && e.Name == "rows":
		field = 1
	}
	if field >= 0 && field < len(e.Path) {
		renamed.Path = slices.Clone(e.Path)
		renamed.Path[field] = r.fieldName(base, e.Path[field])
	}
	renamed.Args = each(e.Args, func(arg *expr.Expr) *expr.Expr { return r.expr(arg, base, rowNames...) })
	return &renamed
}

// rows renames the keys of the row, or the rows, that e builds for target.
func (r renamer) rows(e *expr.Expr, target string) *expr.Expr {
	if value, isConstant := e.Constant(); isConstant {
		return expr.Literal(r.constantRows(value, target))
	}
	if e == nil {
		return nil
	}
	renamed := *e
	renamed.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		key, isConstant := arg.Constant()
		switch {
		case e.Op == expr.OpObject && i%2 == 0 && isConstant:
			renamed.Args[i] = expr.TextLiteral(r.fieldName(target, key.String()))
		case e.Op == expr.OpList, e.Op == expr.OpFor && i == 2:
			renamed.Args[i] = r.rows(arg, target)
		}
	}
	if e.Op == expr.OpObject {
		renamed.Args = inKeyOrder(renamed.Args)
	}
	return &renamed
}

// inKeyOrder sorts an object's members as the compiler does: only where every
// key is known.
func inKeyOrder(args []*expr.Expr) []*expr.Expr {
	members := slices.Collect(slices.Chunk(args, 2))
	if slices.ContainsFunc(members, func(member []*expr.Expr) bool { return member[0].Op != expr.OpLiteral }) {
		return args
	}
	key := func(member []*expr.Expr) string { return expr.Raw(string(member[0].Value)).String() }
	slices.SortStableFunc(members, func(a, b []*expr.Expr) int { return cmp.Compare(key(a), key(b)) })
	return slices.Concat(members...)
}

func (r renamer) constantRows(value expr.Value, target string) expr.Value {
	switch value.Kind() {
	case expr.KindList:
		return expr.List(each(slices.Collect(value.Items()), func(row expr.Value) expr.Value { return r.constantRows(row, target) })...)
	case expr.KindObject:
		var members []expr.Member
		for key, member := range value.Members() {
			members = append(members, expr.Member{Key: r.fieldName(target, key), Value: member})
		}
		// The compiler folds an object with its keys in order.
		slices.SortFunc(members, func(a, b expr.Member) int { return cmp.Compare(a.Key, b.Key) })
		return expr.Object(members...)
	}
	return value
}
