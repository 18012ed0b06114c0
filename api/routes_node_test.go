package api_test

func nodeCases() []routeCase {
	return []routeCase{
		{"POST /nodes/report", "router", just("/nodes/report",
			`{"name":"n1","ready":true,"lag":7,"applied":9,"malformed":1,"missed":0,"disk_bytes":4096,
			"fault":"cannot use {\"password\":\"`+plantedSecret+`\"}"}`)},
		{"GET /nodes", readers, nil},
	}
}
