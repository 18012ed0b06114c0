package api_test

func nodeCases() []routeCase {
	return []routeCase{
		{"POST /nodes/report", "router", just("/nodes/report", `{"name":"n1","lag":7,"fault":"cannot use {\"password\":\"`+plantedSecret+`\"}"}`)},
		{"GET /nodes", readers, nil},
	}
}
