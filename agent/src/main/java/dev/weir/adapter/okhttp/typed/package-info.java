/**
 * The part of the OkHttp adapter that is compiled against OkHttp 3.14. It refers only to what every
 * version from 3.4 on has, even in a minimized jar; newer API is an optional part. Names that start
 * with {@code okhttp3.} or {@code okio.} are remapped for a relocated copy, in strings too. Start
 * at {@link dev.weir.adapter.okhttp.typed.TypedOkHttpAdapter}.
 */
package dev.weir.adapter.okhttp.typed;
