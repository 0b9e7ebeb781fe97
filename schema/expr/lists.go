package expr

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// itemsAs converts each item of a list.
func itemsAs(list Value, kind Kind) ([]Value, error) {
	var items []Value
	for item := range list.Items() {
		converted, ok := item.as(kind)
		if !ok {
			return nil, fmt.Errorf("the item %s is not %s", item.Brief(), kind)
		}
		items = append(items, converted)
	}
	return items, nil
}

// extreme takes lists among its numbers, so that max(list...) works on a list
// whose length only the run knows.
func extreme(pick func([]Value, func(a, b Value) int) Value) func(call) (Value, error) {
	return func(c call) (Value, error) {
		numbers, err := itemsAs(List(appendFlat(nil, List(c.repeated...))...), KindNumber)
		switch {
		case err != nil:
			return Value{}, err
		case len(numbers) == 0:
			return Value{}, errors.New("there is no number to choose from: give one beside the list")
		}
		return pick(numbers, Compare), nil
	}
}

// sum gives 0 for an empty list, where Terraform's fails.
func sum(c call) (Value, error) {
	numbers, err := itemsAs(c.args[0], KindNumber)
	total := Int(0)
	for i := 0; i < len(numbers) && err == nil; i++ {
		if c.limited != nil && !c.limited.afford((i+1)*(nodeWork+len(total.raw))) {
			return Value{}, ErrTooCostly
		}
		total, err = calculate(OpAdd, total, numbers[i])
	}
	return total, err
}

// boolSearch gives decisive when a list holds it, and its opposite otherwise.
// A null counts as false.
func boolSearch(decisive bool) func(call) (Value, error) {
	return func(c call) (Value, error) {
		for item := range c.args[0].Items() {
			truth, ok := item.as(KindBool)
			if !ok && item.Kind() != KindNull {
				return Value{}, fmt.Errorf("the item %s is not %s", item.Brief(), KindBool)
			}
			if (truth == Bool(true)) == decisive {
				return Bool(decisive), nil
			}
		}
		return Bool(!decisive), nil
	}
}

func distinct(c call) (Value, error) {
	var items []Value
	seen := map[string]bool{}
	for item := range c.args[0].Items() {
		if key := item.Key(); !seen[key] {
			seen[key], items = true, append(items, item)
		}
	}
	return List(items...), nil
}

// sortTexts is Terraform's sort, which makes text of numbers too.
func sortTexts(c call) (Value, error) {
	texts, err := itemsAs(c.args[0], KindString)
	slices.SortStableFunc(texts, Compare)
	return List(texts...), err
}

func reverse(c call) (Value, error) {
	items := slices.Collect(c.args[0].Items())
	slices.Reverse(items)
	return List(items...), nil
}

func slice(c call) (Value, error) {
	items := slices.Collect(c.args[0].Items())
	start, errStart := strconv.Atoi(numberText(c.args[1]))
	end, errEnd := strconv.Atoi(numberText(c.args[2]))
	if errStart != nil || errEnd != nil || start < 0 || start > end || end > len(items) {
		return Value{}, fmt.Errorf("a list of %d has no slice from %s to %s", len(items), c.args[1].Brief(), c.args[2].Brief())
	}
	return List(items[start:end]...), nil
}

func flatten(c call) (Value, error) { return List(appendFlat(nil, c.args[0])...), nil }

func appendFlat(items []Value, list Value) []Value {
	for item := range list.Items() {
		if item.Kind() == KindList {
			items = appendFlat(items, item)
		} else {
			items = append(items, item)
		}
	}
	return items
}

// ofMembers lists a part of each member of an object, in the order of the keys.
func ofMembers(part func(Member) Value) func(call) (Value, error) {
	return func(c call) (Value, error) {
		var items []Value
		for _, m := range sortMembers(c.args[0].members()) {
			items = append(items, part(m))
		}
		return List(items...), nil
	}
}
