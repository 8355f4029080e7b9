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

// openLog never fails: a server that cannot write its log, as on a full disk, is still of use.
func openLog(workspace paths.Workspace) (log *zap.Logger, closeLog func()) {
	// A detached server has no standard error for the runtime to write to.
	if crashes, err := os.OpenFile(workspace.CrashLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = debug.SetCrashOutput(crashes, debug.CrashOptions{})
		crashes.Close()
	}

	file := &lumberjack.Logger{Filename: workspace.Log(), MaxSize: logMegabytes, MaxBackups: 1}
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.ISO8601TimeEncoder
	core := zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.AddSync(file), zap.InfoLevel)
	return zap.New(core), func() { file.Close() }
}
