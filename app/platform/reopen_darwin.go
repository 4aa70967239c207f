package platform

/*
#cgo LDFLAGS: -lobjc
#include <objc/runtime.h>
#include <stdatomic.h>

static atomic_int isReopened;

static BOOL reopen(id self, SEL name, id application, BOOL hasWindows) {
	atomic_store(&isReopened, 1);
	return YES;
}

static void observeReopening(void) {
	Class delegate = objc_getClass("GLFWApplicationDelegate");
	if (delegate) {
		class_addMethod(delegate, sel_registerName("applicationShouldHandleReopen:hasVisibleWindows:"),
			(IMP)reopen, "c@:@c");
	}
}

static int takeReopened(void) { return atomic_exchange(&isReopened, 0); }
*/
import "C"

// macOS starts no second process: a click in the Dock or the Finder goes to the app's delegate, and GLFW's ignores it.
// The method must be there before GLFW sets the delegate.
func init() { C.observeReopening() }

func takeReopenEvent() bool { return C.takeReopened() != 0 }
