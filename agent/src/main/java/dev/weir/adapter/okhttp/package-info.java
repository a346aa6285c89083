/** Guards calls made with OkHttp. Start at {@link dev.weir.adapter.okhttp.OkHttpModule}. */
package dev.weir.adapter.okhttp;
