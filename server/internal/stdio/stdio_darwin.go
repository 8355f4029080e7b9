package stdio

import "os"

// fionread is FIONREAD of <sys/filio.h>.
const fionread = 0x4004667f

// isSomeonesOutput cannot look into other processes here, so any open pipe may be a pipeline's.
func isSomeonesOutput(*os.File) bool { return true }
