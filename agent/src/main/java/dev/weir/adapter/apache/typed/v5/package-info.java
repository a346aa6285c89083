/**
 * The typed adapters of Apache HttpClient 5. The blocking and the asynchronous adapter must not
 * refer to each other's classes, since an application may have only one of the clients. Start at
 * {@link dev.weir.adapter.apache.typed.v5.Classic5Adapter}.
 */
package dev.weir.adapter.apache.typed.v5;
