package report

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// JSONOptions encode and decode this package's types in their released form: durations are nanoseconds,
// omitempty omits false and 0, and map keys are sorted. Invalid UTF-8 from SAP is replaced.
var JSONOptions = json.JoinOptions(
	jsonv1.FormatDurationAsNano(true),
	jsonv1.OmitEmptyWithLegacySemantics(true),
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
)
