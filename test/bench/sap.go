package main

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"syrup/core/demo"
)

const (
	serviceRoot  = "/sap/opu/odata/sap/"
	salesService = serviceRoot + "API_SALES_ORDER_SRV"
	// ordersQuery is part of each V2 request for sales orders.
	ordersQuery = "/A_SalesOrder?"
)

// The two speeds of SAP.
var (
	instantSAP = demo.Options{DisableCompression: true}
	slowSAP    = demo.Options{
		DisableCompression: true, RequestDelay: 50 * time.Millisecond, RowDelay: 200 * time.Microsecond,
	}
)

// sapServer serves a handler on loopback, and reports its requests.
type sapServer struct {
	*httptest.Server
	// onRequest, if set, is called with the path and query of each request.
	onRequest atomic.Pointer[func(uri string)]
}

func newSAPServer(handler http.Handler) *sapServer {
	s := &sapServer{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if onRequest := s.onRequest.Load(); onRequest != nil {
			(*onRequest)(request.RequestURI)
		}
		handler.ServeHTTP(w, request)
	}))
	return s
}

// observeRequests calls onRequest, possibly concurrently, for each request while work runs.
func (s *sapServer) observeRequests(onRequest func(uri string), work func()) {
	s.onRequest.Store(&onRequest)
	defer s.onRequest.Store(nil)
	work()
}

// recordRequests returns the path and query of each request that contains substring, while work runs.
func (s *sapServer) recordRequests(substring string, work func()) (uris []string) {
	var mutex sync.Mutex
	s.observeRequests(func(uri string) {
		mutex.Lock()
		defer mutex.Unlock()
		if strings.Contains(uri, substring) {
			uris = append(uris, uri)
		}
	}, work)
	mutex.Lock()
	defer mutex.Unlock()
	return slices.Clone(uris)
}

// discardResponse reads uri to its end, and returns the time that this took.
func (s *sapServer) discardResponse(uri string) time.Duration {
	started := time.Now()
	request := must(http.NewRequest(http.MethodGet, s.URL+uri, nil))
	request.Header.Set("Accept", "application/json")
	response, err := s.Client().Do(request)
	check(err)
	defer response.Body.Close()
	must(io.Copy(io.Discard, response.Body))
	return time.Since(started)
}

// replayHandler has the demo gateway answer each URL once, and repeats that response from then on.
type replayHandler struct {
	gateway *demo.Gateway
	// delay is added to each request, in nanoseconds.
	delay atomic.Int64

	mutex     sync.Mutex
	responses map[string]func() *httptest.ResponseRecorder
}

func newReplayHandler(services []demo.Service) *replayHandler {
	return &replayHandler{
		gateway:   demo.NewGateway(instantSAP, services...),
		responses: map[string]func() *httptest.ResponseRecorder{},
	}
}

func (h *replayHandler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	h.mutex.Lock()
	getResponse := h.responses[request.RequestURI]
	if getResponse == nil {
		original := httptest.NewRequest(http.MethodGet, "http://"+request.Host+request.RequestURI, nil)
		original.Header.Set("Accept", "application/json, */*")
		getResponse = sync.OnceValue(func() *httptest.ResponseRecorder {
			response := httptest.NewRecorder()
			h.gateway.ServeHTTP(response, original)
			return response
		})
		h.responses[request.RequestURI] = getResponse
	}
	h.mutex.Unlock()

	response := getResponse()
	time.Sleep(time.Duration(h.delay.Load()))
	maps.Copy(w.Header(), response.Header())
	w.Header().Set("Content-Length", strconv.Itoa(response.Body.Len()))
	w.WriteHeader(response.Code)
	_, _ = w.Write(response.Body.Bytes()) // It fails only if the client has disconnected.
}
