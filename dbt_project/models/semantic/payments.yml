version: 2

models:
  - name: fct_payments
    description: One row for each attempt to pay, by any means.
    config:
      meta:
        layer:
          key: payment_id
          key_is_text: true
          recorded_in: [stripe.charge, shopify.transaction]
          joins: {orders: order_id}
          dimensions:
            attempted_on: {type: date, means: The day of the attempt.}
            gateway: {means: "stripe for cards, paypal or gift_card."}
            succeeded: {type: boolean, means: The money was taken.}
            decline_code: {means: Why a card was declined.}
            currency: {means: The currency that the buyer paid in. All amounts are in dollars.}
          metrics:
            payments_collected: {agg: sum, of: collected_cents, unit: usd, means: Payments before fees and refunds.}
            card_payments: {agg: sum, of: collected_cents, where: {gateway: stripe}, unit: usd, means: Paid by card.}
            paypal_payments: {agg: sum, of: collected_cents, where: {gateway: paypal}, unit: usd, means: Paid by PayPal.}
            gift_cards_spent:
              {agg: sum, of: collected_cents, where: {gateway: gift_card}, unit: usd, means: Paid by gift card.}
            paypal_share:
              {formula: 100.0 * paypal_payments / payments_collected, unit: percent, means: Percent paid by PayPal.}
            card_fees: {agg: sum, of: fee_cents, unit: usd, means: Stripe's fees on card payments.}
            card_attempts: {agg: count, where: {gateway: stripe}, means: Attempts to pay by card.}
            card_declines: {agg: count, where: {gateway: stripe, succeeded: false}, means: Attempts that failed.}
            card_decline_rate:
              {formula: 100.0 * card_declines / card_attempts, unit: percent, means: Percent of attempts that failed.}

  - name: fct_balance_entries
    description: One row for each of the shop's charges, refunds and dispute movements in the Stripe balance.
    config:
      meta:
        layer:
          key: entry_id
          anchor: created_at
          recorded_in: [stripe.balance_transaction]
          dimensions:
            created_on: {type: date, means: The day on which the money moved.}
            kind: {means: "charge, refund, dispute or dispute_reversal."}
          metrics:
            card_refunds: {agg: sum, of: outflow_cents, where: {kind: refund}, unit: usd, means: Refunded to cards.}
            stripe_fees: {agg: sum, of: fee_cents, unit: usd, means: "All of Stripe's fees, those on disputes included."}
            net_card_proceeds:
              {agg: sum, of: net_cents, unit: usd, means: "Card payments less refunds, chargebacks and fees."}

  - name: fct_disputes
    description: One row for each chargeback.
    config:
      meta:
        layer:
          key: dispute_id
          key_is_text: true
          recorded_in: [stripe.dispute]
          joins: {orders: order_id}
          dimensions:
            opened_on: {type: date, means: The day on which it was opened.}
            reason: {means: The cardholder's reason.}
            status: {means: "How it stands, such as won or lost."}
          metrics:
            chargebacks: {agg: count, means: Chargebacks opened.}
            disputed_amount: {agg: sum, of: amount_cents, unit: usd, means: The money disputed.}
