; Faults in circumstances that could hide them. tools/opt_plugin/faults.ll has plain ones.
declare void @work()
declare void @other()
declare i1 @more()

define void @"no entry count"(i32 %kind, ptr %callee) {
entry:
  switch i32 %kind, label %done [ i32 1, label %hit ], !prof !1
hit:
  call void %callee()
  br label %done
done:
  ret void
}

define void @entered_once(i32 %kind) !prof !{!"function_entry_count", i64 1} {
entry:
  switch i32 %kind, label %done [ i32 1, label %hit ], !prof !1
hit:
  call void @work()
  br label %done
done:
  ret void
}

define void @among_unknowns(i1 %unweighted, i32 %kind) !prof !0 {
entry:
  br i1 %unweighted, label %maybe, label %choose
maybe:
  call void @other()
  br label %choose
choose:
  switch i32 %kind, label %spin [ i32 1, label %hit ], !prof !1
hit:
  call void @work()
  br label %spin
spin:
  call i1 @more()
  br label %spin
}

declare i32 @personality(...)
define void @after_invoke(i32 %kind) personality ptr @personality !prof !0 {
entry:
  invoke void @other() to label %choose unwind label %unwind
choose:
  switch i32 %kind, label %done [ i32 1, label %hit ], !prof !1
hit:
  call void @work()
  br label %done
done:
  ret void
unwind:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define void @two_exits(i1 %enter) !prof !0 {
entry:
  br i1 %enter, label %loop, label %done, !prof !{!"branch_weights", i32 1000, i32 0}
loop:
  %first = call i1 @more()
  br i1 %first, label %latch, label %hit, !prof !{!"branch_weights", i32 900, i32 100}
latch:
  %second = call i1 @more()
  br i1 %second, label %loop, label %done, !prof !{!"branch_weights", i32 0, i32 900}
hit:
  call void @work()
  br label %done
done:
  ret void
}

!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 4, i32 1}
