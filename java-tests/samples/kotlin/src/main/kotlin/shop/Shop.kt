package shop

private val hasBug: Boolean = System.getProperty("shop.bug") == "true"

class Session(val user: String = "guest")

data class Order(val item: String, val price: Price) {
    companion object {
        val FREE: Order = Order("nothing", Price(0))
    }
}

data class Price(val cents: Int)

interface Orders {
    fun save(order: Order): Order
}

object Prices {
    fun of(item: String): Price = Price(item.length)
}

object Audit {
    val visitors: MutableList<Session> = mutableListOf()
}

class Checkout(private val orders: Orders) {
    fun buy(item: String): Order = orders.save(Order(item, Prices.of(item)))

    fun refund(item: String) {
        val order = buy(item)
        if (hasBug) refunds += order
    }

    fun visit(session: Session) {
        if (hasBug) Audit.visitors += session
    }

    companion object {
        private val refunds: MutableList<Order> = mutableListOf()
    }
}
