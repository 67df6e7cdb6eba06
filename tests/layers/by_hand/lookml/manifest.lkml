constant: zendesk {
  value: "zendesk"
}
