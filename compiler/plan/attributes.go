package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/schema"
	"ravi/schema/expr"
)

const filesPath = "files"

// attribute is one line of a block as a user would write it.
type attribute struct{ path, value string }

// attributes is a block laid flat, in the order in which it reads best.
type attributes []attribute

// flatten lays out a part of a manifest by the names of its JSON form, so that
// a field which the manifest gains is compared with no change here.
func flatten[T any](block T) attributes {
	var a attributes
	a.addStruct("", reflect.ValueOf(block))
	return a
}

func (a *attributes) set(path, value string) { *a = append(*a, attribute{path, value}) }

func (a *attributes) addStruct(prefix string, block reflect.Value) {
	for i := range block.NumField() {
		value := block.Field(i)
		if value.IsZero() {
			continue
		}
		name, option, _ := strings.Cut(block.Type().Field(i).Tag.Get("json"), ",")
		if value.Kind() != reflect.Slice || value.Len() > 0 || option == "omitzero" {
			a.add(prefix, name, value)
		}
	}
}

func (a *attributes) add(prefix, name string, value reflect.Value) {
	path := prefix + name
	switch v := value.Interface().(type) {
	case []schema.Step:
		a.addSteps(v)
	case *schema.Shell, *schema.HTTP, *schema.Prompt, *schema.Publish, *schema.Insert, *schema.Update:
		a.addStruct(prefix, value.Elem())
	case schema.Reach, schema.Chat, *schema.Decide:
		a.addStruct(path+".", reflect.Indirect(value))
	case schema.Shipment:
		a.addShipment(v)
	case []schema.Field:
		for _, field := range v {
			a.addNamed("field", field.Name, &field, &field.Name)
		}
	case []schema.TopicField:
		for _, field := range v {
			a.addNamed("field", field.Path, &field, &field.Path)
		}
	case []schema.View:
		for _, view := range v {
			if view.Where == nil {
				view.Where = expr.Literal(expr.Bool(true))
			}
			a.addNamed("view", view.Name, &view, &view.Name)
		}
	case schema.Exprs:
		addMap(a, path, v)
	case schema.Waivers:
		addMap(a, path, v)
	case map[string]schema.Level:
		addMap(a, path, v)
	default:
		a.addPlain(prefix, name, value)
	}
}

// addNamed adds a nested block under its label, which it blanks in the block.
func (a *attributes) addNamed(kind, name string, block any, label *string) {
	*label = ""
	a.addStruct(member(kind, name)+".", reflect.ValueOf(block).Elem())
}

// addPlain adds a value of one line, spelt as the language spells it.
func (a *attributes) addPlain(prefix, name string, value reflect.Value) {
	switch name {
	case "disabled":
		a.set("enabled", "false")
	case "shadow":
		a.set("mode", `"shadow"`)
	case "base", "agent":
		a.set(prefix+name, name+"."+value.String())
	case "covers":
		a.set(name, list(slices.Sorted(slices.Values(value.Interface().([]string)))))
	case "locks", "bases":
		// A move may leave these sets out of order.
		a.set(prefix+name, list(each(slices.Sorted(slices.Values(value.Interface().([]string))), expr.Quote)))
	case "from_catalog":
		a.set(prefix+"message_source", `"the topic's template"`)
	default:
		a.set(prefix+name, printed(value))
	}
}

func (a *attributes) addSteps(steps []schema.Step) {
	order := make([]string, len(steps))
	for i := range steps {
		order[i] = string(steps[i].Kind()) + "." + steps[i].Label
	}
	a.set("steps", list(order))
	for _, step := range steps {
		prefix := step.Label + "."
		step.Label = ""
		a.addStruct(prefix, reflect.ValueOf(step))
	}
}

func (a *attributes) addShipment(shipped schema.Shipment) {
	if shipped.Dir != "" {
		a.set(filesPath+"_dir", expr.Quote(shipped.Dir))
	}
	for _, file := range shipped.Files {
		a.set(filesPath+"["+expr.Quote(file.Path)+"]", `"sha256:`+file.Hash+`"`)
	}
}

func addMap[V any](a *attributes, path string, values map[string]V) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		a.set(member(path, key), printed(reflect.ValueOf(values[key])))
	}
}

func member(path, key string) string {
	if hclsyntax.ValidIdentifier(key) {
		return path + "." + key
	}
	return path + "[" + expr.Quote(key) + "]"
}

// printed returns a value as HCL.
func printed(value reflect.Value) string {
	switch v := value.Interface().(type) {
	case *expr.Expr:
		return v.String()
	case json.RawMessage:
		return expr.Literal(expr.Raw(string(v))).String()
	case schema.Duration:
		return expr.Quote(v.String())
	case time.Time:
		return expr.Quote(v.UTC().Format(time.RFC3339Nano))
	case schema.AlertTarget:
		if v.Notifier != "" {
			return v.String()
		}
		return expr.Quote(v.String())
	case schema.Order:
		if v.Descending {
			return expr.Quote(v.Field + ":desc")
		}
		return expr.Quote(v.Field)
	}
	switch value.Kind() {
	case reflect.String:
		return expr.Quote(value.String())
	case reflect.Pointer:
		return printed(value.Elem())
	case reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			items[i] = printed(value.Index(i))
		}
		return list(items)
	}
	return fmt.Sprint(value)
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
