package dev.weir.adapter.urlconnection;

/** The methods that advance a connection, and how long it may be idle after each. */
enum ConnectionPhase {
  CONNECT("connect()", 5),
  WRITE("getOutputStream()", 300),
  READ("getInputStream()", 0),
  DISCONNECT("disconnect()", 0);

  final String methodSignature;
  final int maxIdleSeconds;

  ConnectionPhase(String methodSignature, int maxIdleSeconds) {
    this.methodSignature = methodSignature;
    this.maxIdleSeconds = maxIdleSeconds;
  }
}
