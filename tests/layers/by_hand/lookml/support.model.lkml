connection: "warehouse"
include: "*.view.lkml"

explore: cases {
  # The parcel app's notifications are not customers.
  sql_always_where: ${requester.email} <> 'system@parcelbeacon.example' ;;

  join: requester {
    from: people
    sql_on: ${cases.requester_id} = ${requester.id} ;;
  }
  join: owner {
    from: people
    foreign_key: assignee_id
  }
  join: last_answer {
    relationship: one_to_one
    sql_on: ${last_answer.ticket_id} = ${cases.id} ;;
  }
}
