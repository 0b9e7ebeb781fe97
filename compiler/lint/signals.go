package lint

import (
	"maps"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
)

// signals returns what each run of a trigger is sure to send or write.
func (g *wakeGraph) signals(j *schema.Job) []signal {
	before := facts{}
	before.learn(j.Filter, "data")
	before.learn(j.Where, "row")
	var signals []signal
	for i := range j.Steps {
		switch step := &j.Steps[i]; {
		case step.Prompt != nil:
			// A local agent can end the run, by answering that there is nothing to do.
			if g.manifest.Agent(step.Prompt.Agent).IsLocal() {
				return signals
			}
		case step.When != nil:
		case step.Publish != nil:
			signals = append(signals, published(step, before))
		case step.Insert != nil:
			if base := g.manifest.Base(step.Insert.Base); base != nil && step.Insert.Values != nil && !hasUniqueField(base) {
				signals = append(signals, inserted(step, base, before))
			}
		case step.Update != nil:
			if s, found := updated(j, step, before); found {
				signals = append(signals, s)
			}
		}
	}
	return signals
}

func published(step *schema.Step, before facts) signal {
	s := signal{step: step, known: facts{}}
	s.known.assign("topic", step.Publish.Topic, before)
	s.known.assign("data", step.Publish.Data, before)
	return s
}

func rowChange(step *schema.Step, base, eventType string) signal {
	return signal{step, facts{
		"data.category": expr.Raw(`"bases"`), "data.actor.type": expr.Raw(`"cli"`),
		"data.eventType": expr.Text(eventType), "data.payload.baseSlug": expr.Text(base),
	}, base}
}

func inserted(step *schema.Step, base *schema.Base, before facts) signal {
	s := rowChange(step, base.Name, "bases.row.created")
	s.known.assign("row", step.Insert.Values, before)
	given := keysOf(step.Insert.Values)
	for _, field := range base.Fields {
		if given != nil && !slices.Contains(given, field.Name) && field.Default != nil {
			s.known["row."+field.Name] = expr.Raw(string(field.Default))
		}
	}
	return s
}

// updated returns the row as the run leaves it: no other run sees it sooner.
func updated(j *schema.Job, step *schema.Step, before facts) (signal, bool) {
	s := rowChange(step, step.Update.Base, "bases.row.updated")
	if step.Update.ID == nil {
		s.known.learn(j.Where, "row")
	}
	for i := range j.Steps {
		update := j.Steps[i].Update
		if update == nil || update.Base != s.base {
			continue
		}
		if update.Archive != nil {
			return s, false
		}
		for _, field := range writtenFields(update) {
			path := "row." + field
			maps.DeleteFunc(s.known, func(known string, _ expr.Value) bool { return isWithin(known, path) })
			if j.Steps[i].When == nil && update.ID == step.Update.ID {
				s.known.assign(path, update.Set[field], before)
			}
		}
	}
	return s, true
}

// keysOf returns an object's keys, or nil where they are not all written out.
func keysOf(object *expr.Expr) []string {
	var keys []string
	if value, isConstant := object.Constant(); isConstant {
		for key := range value.Members() {
			keys = append(keys, key)
		}
		return keys
	}
	for i := 0; object.Op == expr.OpObject && i < len(object.Args); i += 2 {
		key, isConstant := object.Args[i].Constant()
		if !isConstant {
			return nil
		}
		keys = append(keys, key.String())
	}
	return keys
}

func isWithin(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.')
}
