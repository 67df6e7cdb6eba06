version: 2

models:
  - name: fct_shipments
    description: One row for each parcel that has left a warehouse.
    config:
      meta:
        layer:
          key: order_id
          recorded_in: [shopify.fulfillment]
          joins: {orders: order_id}
          dimensions:
            shipped_on: {type: date, means: The day on which it left.}
            delivered_on: {type: date, means: The day on which it arrived.}
            carrier: {means: Who carries it.}
            warehouse: {means: Where it left from.}
            is_delivered: {type: boolean, means: It has arrived.}
            is_late: {type: boolean, means: It arrived on a later day than estimated.}
          metrics:
            parcels_shipped: {agg: count, means: Parcels.}
            parcels_delivered: {agg: count, where: {is_delivered: true}, dated_by: delivered_on, means: Parcels delivered.}
            late_parcels: {agg: count, where: {is_late: true}, dated_by: delivered_on, means: Parcels delivered late.}
            late_delivery_rate:
              {formula: 100.0 * late_parcels / parcels_delivered, unit: percent, means: Percent delivered late.}
            median_hours_to_ship: {agg: median, of: hours_to_ship, unit: hours, means: From order to shipment.}
            average_days_in_transit:
              {agg: average, of: days_in_transit, dated_by: delivered_on, unit: days, means: From shipment to delivery.}

  - name: fct_tickets
    description: One row for each request that a customer made to support.
    config:
      meta:
        layer:
          key: ticket_id
          recorded_in: [zendesk.ticket]
          joins: {orders: order_id, customers: customer_id}
          dimensions:
            created_on: {type: date, means: The day of the request.}
            solved_on: {type: date, means: The day on which it was solved.}
            topic: {means: From its topic tag.}
            channel: {means: "email, web or chat."}
            agent: {means: Who it is assigned to.}
            rating: {means: "The customer's latest rating, good or bad."}
          metrics:
            ticket_count: {agg: count, means: Requests to support.}
            rated_tickets: {agg: sum, of: rated, means: Tickets with a rating.}
            good_ratings: {agg: count, where: {rating: good}, means: Tickets whose latest rating is good.}
            satisfaction: {formula: 100.0 * good_ratings / rated_tickets, unit: percent, means: Percent rated good.}
            median_hours_to_first_reply:
              {agg: median, of: hours_to_first_reply, unit: hours, means: Until a person on the team first wrote.}
            average_hours_to_first_reply:
              {agg: average, of: hours_to_first_reply, unit: hours, means: Until a person on the team first wrote.}
            median_hours_to_solve:
              {agg: median, of: hours_to_solve, dated_by: solved_on, unit: hours, means: From request to solution.}
            tickets_per_hundred_orders:
              {formula: 100.0 * ticket_count / order_count, unit: percent, means: Tickets for every hundred orders.}
