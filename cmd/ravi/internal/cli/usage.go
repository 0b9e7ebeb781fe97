package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// group finishes a command that only holds others.
func (a *app) group(command *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	command.Args = cobra.ArbitraryArgs
	// So that a misspelt command is what gets reported, and not its flags.
	command.FParseErrWhitelist.UnknownFlags = true
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return unknownCommand(command, args[0])
		}
		flags := command.Flags()
		flags.ParseErrorsAllowlist.UnknownFlags = false
		if err := flags.Parse(a.Args); err != nil {
			return flagError(command, err)
		}
		return command.Help()
	}
	command.AddCommand(commands...)
	return command
}

func unknownCommand(parent *cobra.Command, name string) *fault.Error {
	var names []string
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			names = append(names, command.Name())
		}
	}
	return usage("%s has no command %q", parent.CommandPath(), name).Suggest(suggest.Nearest(name, names))
}

// usage is an error in how a command was called, which exits 2.
func usage(format string, args ...any) *fault.Error { return fault.New(fault.Usage, format, args...) }

// takes checks the number of a command's arguments against its usage line. With
// a most below zero there may be any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usage("an argument is missing: %s", command.UseLine())
		case most >= 0 && len(args) > most:
			return usage("%q is one argument too many: %s", args[most], command.UseLine())
		}
		return nil
	}
}

func flagError(command *cobra.Command, err error) error {
	refusal := usage("%v", err)
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		return refusal.Suggest(suggest.Nearest("--"+unknown.GetSpecifiedName(), acceptedFlags(command)))
	}
	return refusal
}

func acceptedFlags(command *cobra.Command) (names []string) {
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				names = append(names, "--"+flag.Name)
			}
		})
	}
	return names
}

// exclusive refuses more than one of some flags.
func exclusive(command *cobra.Command, names ...string) error {
	var given []string
	for _, name := range names {
		if command.Flags().Changed(name) {
			given = append(given, "--"+name)
		}
	}
	if len(given) > 1 {
		return usage("%s cannot be used together", strings.Join(given, " and "))
	}
	return nil
}

// notEmpty refuses a flag that was given nothing, as by a shell variable that is not set.
func notEmpty(command *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := command.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return usage("--%s is empty", name)
		}
	}
	return nil
}
