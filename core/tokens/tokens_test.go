package tokens_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	"github.com/pkoukk/tiktoken-go-loader/assets"
	"pgregory.net/rapid"

	"syrup/core/tokens"
)

// fragments has members of each class of the split pattern.
var fragments = rapid.SampledFrom([]string{
	"\n", "\r", "\r\n", " ", "  ", "\t", "\u00a0", "\u0085", "\u3000", ",", ".", "/", "-", "€", "👨", "\x7f", `":"`,
	"'", "'s", "'LL", "'Re", "'d", "7", "2024", "²", "٣", "Ⅷ", "a", "order", "A", "SAP", "Kühne", "ǅ", "ʰ", "注文",
	"\u0301", "हिन्दी", "Заказ",
})

var texts = rapid.Custom(func(t *rapid.T) string {
	text := strings.Join(rapid.SliceOfN(fragments, 1, 40).Draw(t, "fragments"), "")
	return strings.Repeat(text, rapid.IntRange(1, 60).Draw(t, "repetitions"))
})

// loadReference returns an independent implementation, which matches the split pattern as a regular expression.
var loadReference = sync.OnceValues(func() (*tiktoken.Tiktoken, error) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	return tiktoken.GetEncoding(tiktoken.MODEL_O200K_BASE)
})

func getReference(t *testing.T) *tiktoken.Tiktoken {
	t.Helper()
	reference, err := loadReference()
	if err != nil {
		t.Fatal(err)
	}
	return reference
}

func assertReferenceCount(t rapid.TB, reference *tiktoken.Tiktoken, text string) {
	if actual, expected := tokens.Count(text), len(reference.EncodeOrdinary(text)); actual != expected {
		t.Fatalf("Count(%.200q) = %d; expected %d", text, actual, expected)
	}
}

func TestVocabularyIsThePublishedFile(t *testing.T) {
	// OpenAI's tiktoken checks its download against this hash.
	const expected = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
	content, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if actual := fmt.Sprintf("%x", sha256.Sum256(content)); err != nil || actual != expected {
		t.Errorf("SHA-256 = %s, %v", actual, err)
	}
}

func TestCountAgreesWithReferenceTokenizer(t *testing.T) {
	reference := getReference(t)
	rapid.Check(t, func(t *rapid.T) {
		assertReferenceCount(t, reference, texts.Draw(t, "text")+rapid.String().Draw(t, "suffix"))
		for range 50 {
			assertReferenceCount(t, reference, strings.Join(rapid.SliceOfN(fragments, 1, 6).Draw(t, "short text"), ""))
		}
	})
	for number := range 1000 {
		assertReferenceCount(t, reference, fmt.Sprintf("%d,%02[1]d,%03[1]d", number))
	}
	for _, fragment := range []string{"a", " ", "=", "注", "xyz"} {
		assertReferenceCount(t, reference, strings.Repeat(fragment, 2000))
	}
}

func TestEveryTokenOfTheVocabularyIsCounted(t *testing.T) {
	reference := getReference(t)
	for id := range 199_998 {
		if token := reference.Decode([]int{id}); utf8.ValidString(token) {
			assertReferenceCount(t, reference, token)
		}
	}
}

func TestFitsAgreesWithCost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		if cost := tokens.Cost(text); !tokens.Fits(text, cost) || tokens.Fits(text, cost-1) {
			t.Fatalf("Fits disagrees with the cost %d", cost)
		}
	})
}

func TestClippedTextFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, budget := texts.Draw(t, "text"), rapid.IntRange(5, 200).Draw(t, "budget")
		clipped := tokens.Clip(text, budget)
		isPrefix := strings.HasPrefix(text, strings.TrimSuffix(clipped, "…"))
		if tokens.Cost(clipped) > budget || !utf8.ValidString(clipped) || !isPrefix {
			t.Fatalf("Clip = %q", clipped)
		}
	})
}

func TestEachDigitCostsAToken(t *testing.T) {
	if count, cost := tokens.Count("1234567"), tokens.Cost("1234567"); count != 3 || cost != 7 {
		t.Errorf("Count = %d, Cost = %d; expected 3 and 7", count, cost)
	}
}

func BenchmarkCount(b *testing.B) {
	var body strings.Builder
	for row := range 50 {
		fmt.Fprintf(&body, `{"__metadata":{"uri":"https://s4.example/sap/opu/odata/sap/API_SALES_ORDER_SRV/`+
			`A_SalesOrder('%d')"},"SoldToParty":"%d","TotalNetAmount":"%[1]d.50","TransactionCurrency":"EUR",`+
			`"OverallSDProcessStatus":"A","SalesOrderDate":"\/Date(17%[2]d000)\/"},`, row*37, 17100000+row)
	}
	b.SetBytes(int64(body.Len()))
	for b.Loop() {
		tokens.Count(body.String())
	}
}
