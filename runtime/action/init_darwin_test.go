package action

import "errors"

func serveUnderInit() error { return errors.ErrUnsupported }
