checks: [npm test]
