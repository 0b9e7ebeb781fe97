package compiler

import (
	"ravi/compiler/language"
	"ravi/schema"
)

func (r *reader) compileNotifier(name string) schema.Notifier {
	r.has = everywhere | language.Alert
	if len(r.block.Body.Blocks) == 0 {
		r.fail(r.place.Header, "this notifier has no steps", "Add the step that delivers the alert, such as http or shell.")
	}
	steps, scripts := r.compileSteps(&schema.Job{})
	return schema.Notifier{Name: name, Steps: steps, Shipped: shipment(r.block.TypeRange.Filename, scripts, nil)}
}
