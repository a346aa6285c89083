package com.example.billing

import java.util.function.BiFunction
import kotlin.coroutines.Continuation
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.resume
import kotlin.coroutines.startCoroutine
import kotlin.coroutines.suspendCoroutine

private val events = mutableListOf<String>()
private val suspended = ArrayDeque<Continuation<Unit>>()

private suspend fun suspendOnce() = suspendCoroutine { suspended.addLast(it) }

private suspend inline fun transfer(tenant: String): String {
    events += "$tenant debited"
    suspendOnce()
    check(tenant != "failing") { "declined" }
    suspendOnce()
    events += "$tenant credited"
    return "charged"
}

suspend fun charge(tenant: String): String = transfer(tenant)

class FinalBilling {
    suspend fun charge(tenant: String): String = transfer(tenant)
}

open class OpenBilling {
    open suspend fun charge(tenant: String): String = transfer(tenant)
}

interface Billing {
    suspend fun charge(tenant: String): String
}

class DefaultBilling : Billing {
    override suspend fun charge(tenant: String): String = transfer(tenant)
}

/**
 * Starts a coroutine for each tenant, which calls `charge` of the named type, and then resumes them
 * in turn until all have completed. Returns what they did, in order.
 */
class BillingDriver : BiFunction<String, List<String>, List<String>> {
    override fun apply(type: String, tenants: List<String>): List<String> {
        events.clear()
        for (tenant in tenants) {
            val completion = Continuation<String>(EmptyCoroutineContext) { result ->
                events += "$tenant ${result.getOrElse { it.javaClass.simpleName }}"
            }
            suspend { callCharge(type, tenant) }.startCoroutine(completion)
        }
        while (suspended.isNotEmpty()) {
            suspended.removeFirst().resume(Unit)
        }
        return events.toList()
    }

    private suspend fun callCharge(type: String, tenant: String): String =
        when (type) {
            "BillingKt" -> charge(tenant)
            "FinalBilling" -> FinalBilling().charge(tenant)
            "OpenBilling" -> OpenBilling().charge(tenant)
            "Billing" -> DefaultBilling().charge(tenant)
            else -> error("Unknown type $type")
        }
}
