# Both take a whole project. For one that is not in . or routines/, give its directory in args.
- id: ravi-fmt
  name: ravi fmt
  description: Puts routine files in the standard layout.
  language: golang
  entry: ravi fmt
  files: \.hcl$
  pass_filenames: false

- id: ravi-validate
  name: ravi validate
  description: Compiles and lints a project of routines.
  language: golang
  entry: ravi validate
  # A changed script or a deleted file can break a project too.
  always_run: true
  pass_filenames: false
