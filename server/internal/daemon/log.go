package daemon

import (
	"os"
	"runtime/debug"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"gopkg.in/natefinch/lumberjack.v2"

	"wilco/server/internal/paths"
)

const logMegabytes = 5

// logFile never fails to open: a server that cannot write its log, as on a full disk, is still of use.
type logFile struct {
	lumberjack.Logger
	crashes string
}

func openLog(workspace paths.Workspace) (*zap.Logger, *logFile) {
	file := &logFile{lumberjack.Logger{Filename: workspace.Log(), MaxSize: logMegabytes, MaxBackups: 1}, workspace.CrashLog()}
	file.reopen()
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.ISO8601TimeEncoder
	return zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.AddSync(file), zap.InfoLevel)), file
}

// reopen has the next line go to whatever file has the log's name by then.
func (f *logFile) reopen() {
	f.Close()
	// A detached server has no standard error for the runtime to write to.
	if crashes, err := os.OpenFile(f.crashes, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = debug.SetCrashOutput(crashes, debug.CrashOptions{})
		crashes.Close()
	}
}
